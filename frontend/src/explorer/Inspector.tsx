import type { VNode } from "preact";
import type { Exploration } from "../masks/explore";
import { type MaskMode, maskModes, modeNames, type Params, type Point, type Scale, scaleNames } from "../masks/types";
import { ballPixel, cssColour } from "../ui/palette";
import { type Patch, patchAt } from "./patches";

const fixed = (value: number) => value.toFixed(2);
const brief = (value: number) => String(Number(value.toFixed(2)));

const rows: [string, (patch: Patch) => string][] = [
  ["Membership, a", ({ membership }) => fixed(membership)],
  ["Its ball's mean, m", ({ ball }) => fixed(ball.mean)],
  ["Lower, L", ({ ball }) => fixed(ball.lower)],
  ["Upper, U", ({ ball }) => fixed(ball.upper)],
];

/** Each mask's rule in symbols, and with a patch's numbers put in. The results come from the module. */
const rules: Record<
  MaskMode,
  { symbols: (params: Params) => string; numbers: (patch: Patch, scale: Scale, params: Params) => string }
> = {
  binary: {
    symbols: () => "m ≥ the median m",
    numbers: ({ ball }, { median }) => `${fixed(ball.mean)} ${ball.mean >= median ? "≥" : "<"} ${fixed(median)}`,
  },
  fuzzy: {
    symbols: ({ ball_weight }) => `${brief(1 - ball_weight)} a + ${brief(ball_weight)} m`,
    numbers: ({ membership, ball }, _, { ball_weight }) =>
      `${brief(1 - ball_weight)}×${fixed(membership)} + ${brief(ball_weight)}×${fixed(ball.mean)}`,
  },
  fuzzy_rough: {
    symbols: ({ boundary_penalty }) => `a L/U − ${brief(boundary_penalty)} (U − L), at least 0`,
    numbers: ({ membership, ball: { lower, upper } }, _, { boundary_penalty }) =>
      `${fixed(membership)}×${fixed(lower)}/${fixed(upper)} − ${brief(boundary_penalty)}×${fixed(upper - lower)}`,
  },
};

function Derivation({ exploration, point, mode }: { exploration: Exploration; point: Point; mode: MaskMode }): VNode {
  const { params } = exploration;
  const terms = scaleNames.map((name) => {
    const [scale, patch] = [exploration[name], patchAt(exploration, name, point)];
    const weight = name === "fine" ? params.fine_weight : 1 - params.fine_weight;
    return {
      name,
      weight,
      value: scale.values[mode][patch.index] ?? 0,
      numbers: rules[mode].numbers(patch, scale, params),
    };
  });
  return (
    <table class="derivation" aria-label={`${modeNames[mode]} value`}>
      <caption>
        <b>{modeNames[mode]}</b> {rules[mode].symbols(params)}
      </caption>
      <tbody>
        {terms.map(({ name, numbers, value }) => (
          <tr key={name}>
            <th>{name}</th>
            <td>{numbers}</td>
            <td>{fixed(value)}</td>
          </tr>
        ))}
        <tr>
          <th>mask</th>
          <td>{terms.map(({ weight, value }) => `${brief(weight)}×${fixed(value)}`).join(" + ")}</td>
          <td>
            <output aria-live="off">{fixed(terms.reduce((sum, { weight, value }) => sum + weight * value, 0))}</output>
          </td>
        </tr>
      </tbody>
    </table>
  );
}

/** The numbers of the two patches at a point, and how each mask's value follows from them. */
export function Inspector({ exploration, point }: { exploration: Exploration; point: Point }): VNode {
  const patches = scaleNames.map((name) => patchAt(exploration, name, point));
  return (
    <section class="inspector">
      <table aria-label="Patch">
        <thead>
          <tr>
            <th>This patch</th>
            <th>Fine</th>
            <th>Coarse</th>
          </tr>
        </thead>
        <tbody>
          <tr>
            <th>Ball</th>
            {patches.map(({ label, ball }, index) => (
              <td key={index} title={`${ball.size} patches`}>
                <i class="swatch" style={{ background: cssColour(ballPixel(label)) }} />
                {label + 1}
              </td>
            ))}
          </tr>
          {rows.map(([name, value]) => (
            <tr key={name}>
              <th>{name}</th>
              {patches.map((patch, index) => (
                <td key={index}>{value(patch)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {maskModes.map((mode) => (
        <Derivation key={mode} {...{ exploration, point, mode }} />
      ))}
    </section>
  );
}
