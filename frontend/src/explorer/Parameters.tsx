import type { VNode } from "preact";
import type { Params } from "../masks/types";
import { Slider } from "../ui/Slider";

/** A side in pixels is a power of two, and its slider moves along the exponent. */
type Control = [name: keyof Params, label: string, min: number, max: number, step: number | "side"];

const groups: Record<string, Control[]> = {
  Persistence: [
    ["persistence_scale", "Block", 1, 6, "side"],
    ["persistence_gain", "Gain", 0, 16, 0.25],
  ],
  Balls: [
    ["fine_patch", "Fine patch", 1, 6, "side"],
    ["fine_balls", "Fine balls", 1, 48, 1],
    ["coarse_patch", "Coarse patch", 1, 6, "side"],
    ["coarse_balls", "Coarse balls", 1, 16, 1],
    ["iterations", "Iterations", 1, 100, 1],
    ["seed", "Seed", 0, 100, 1],
  ],
  "Percentiles of L and U": [
    ["lower_percentile", "Lower", 0, 100, 1],
    ["upper_percentile", "Upper", 0, 100, 1],
  ],
  Masks: [
    ["ball_weight", "Ball weight", 0, 1, 0.05],
    ["boundary_penalty", "Penalty", 0, 2, 0.05],
    ["fine_weight", "Fine weight", 0, 1, 0.05],
  ],
};

/** One percentile pushes the other along, since L cannot lie above U. */
function withValue(params: Params, name: keyof Params, value: number): Params {
  const changed = { ...params, [name]: value };
  const crossed = changed.lower_percentile > changed.upper_percentile;
  return crossed ? { ...changed, lower_percentile: value, upper_percentile: value } : changed;
}

interface Props {
  params: Params;
  frosts: Params;
  onChange: (params: Params) => void;
}

export function Parameters({ params, frosts, onChange }: Props): VNode {
  const slider = ([name, label, min, max, step]: Control) => {
    const value = params[name];
    const set = (to: number) => onChange(withValue(params, name, to));
    return step === "side" ? (
      <Slider
        key={name}
        {...{ label, min, max }}
        step={1}
        value={Math.log2(value)}
        text={`${value} px`}
        onChange={(power) => set(2 ** power)}
      />
    ) : (
      <Slider key={name} {...{ label, min, max, step, value }} text={String(value)} onChange={set} />
    );
  };
  const changed = Object.entries(params).some(([name, value]) => frosts[name as keyof Params] !== value);
  return (
    <section class="parameters">
      {Object.entries(groups).map(([title, controls]) => (
        <fieldset key={title}>
          <legend>{title}</legend>
          <div>{controls.map(slider)}</div>
        </fieldset>
      ))}
      <button class="button" type="button" disabled={!changed} onClick={() => onChange(frosts)}>
        Reset to FROST's values
      </button>
    </section>
  );
}
