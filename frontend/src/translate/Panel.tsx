import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { type MaskMode, maskModes, modeNames } from "../masks/types";
import { Options } from "../ui/Options";
import { Slider } from "../ui/Slider";
import type { Choice } from "./choice";
import type { Preview } from "./Previewer";
import { type Layer, layerNames } from "./Viewer";

interface Props {
  choice: Choice;
  onChange: (changes: Partial<Choice>) => void;
}

const modeHints: Record<MaskMode, string> = {
  binary: "Each region is trusted or not",
  fuzzy: "Edges that last across scales are trusted more",
  fuzzy_rough: "Like fuzzy, but mixed regions are discounted",
};

export function LockControls({ choice, onChange }: Props): VNode {
  return (
    <section>
      <Slider label="Structure lock" value={choice.lock} onChange={(lock) => onChange({ lock })} />
      <p class="hint">Puts the photo's own edges back where the mask trusts them.</p>
      <Options<MaskMode>
        legend="Mask"
        kind="segments"
        values={[...maskModes]}
        isChosen={(mode) => mode === choice.maskMode}
        onChange={(maskMode) => onChange({ maskMode })}
        title={(mode) => modeHints[mode]}
        label={(mode) => modeNames[mode]}
      />
    </section>
  );
}

export function DriftScore(props: { preview: Preview; layer: Layer; onLayer: (layer: Layer) => void }): VNode {
  const { drift, plainDrift } = props.preview;
  const change = plainDrift > 0 ? Math.round(100 * (drift / plainDrift - 1)) : 0;
  return (
    <section>
      <div class="score" title="How far the edges that the mask trusts have moved; 0 is untouched">
        <label for="drift">Drift score</label>
        {change !== 0 && (
          <span class={change < 0 ? "change better" : "change"}>
            {change < 0 ? "−" : "+"}
            {Math.abs(change)}%
          </span>
        )}
        <output id="drift" aria-live="off">
          {drift.toFixed(4)}
        </output>
      </div>
      <Options<Layer>
        legend="Show"
        kind="segments"
        values={["result", "mask", "drift"]}
        isChosen={(layer) => layer === props.layer}
        onChange={props.onLayer}
        label={(layer) => layerNames[layer]}
      />
    </section>
  );
}

/** The working sizes that differ from each other and that a preview can hold. */
function sizesFor({ route, size }: Choice, { source }: Preview, maxPixels: number): string[] {
  const { width, height } = source.size;
  const short = Math.min(width, height);
  const fits = (side: number) =>
    side > route.model.scale && (width * height * side * side) / (short * short) < maxPixels;
  const double = 2 * route.model.scale;
  const sizes = [
    "auto",
    ...(double < short && fits(double) ? [String(double)] : []),
    ...(fits(short) ? ["native"] : []),
  ];
  return sizes.includes(size) ? sizes : [...sizes, size];
}

export function SizeControls({
  choice,
  preview,
  maxPixels,
  onChange,
}: Props & { preview: Preview; maxPixels: number }): VNode {
  const names: Partial<Record<string, string>> = { auto: "As trained", native: "Native" };
  const sizes = sizesFor(choice, preview, maxPixels);
  const { width, height } = preview.source.working;
  return (
    <section>
      <Slider label="Photo detail" value={choice.detail} onChange={(detail) => onChange({ detail })} />
      <p class="hint">
        The model sees {width} × {height} pixels. Anything finer comes from your photo.
      </p>
      {sizes.length > 1 && (
        <Options
          legend="Size"
          kind="segments"
          values={sizes}
          isChosen={(size) => size === choice.size}
          onChange={(size) => onChange({ size })}
          label={(size) => names[size] ?? `${size} px`}
        />
      )}
    </section>
  );
}

/** Each change costs a slow pass, so the fields count only once they are left or Enter is pressed. */
export function PromptControls({ choice, onChange }: Props): VNode {
  const { model, direction } = choice.route;
  const form = useRef<HTMLFormElement>(null);
  // The fields hold what is being typed, until the choice changes in some other way.
  useLayoutEffect(() => form.current?.reset(), [choice.route.key, choice.prompt, choice.seed]);
  return (
    <form class="prompt" ref={form} onSubmit={(event) => event.preventDefault()}>
      <label>
        Prompt
        <input
          type="text"
          maxLength={500}
          placeholder={model.prompts?.[direction]}
          defaultValue={choice.prompt}
          onChange={(event) => onChange({ prompt: event.currentTarget.value.trim() })}
        />
      </label>
      <label title="0 takes the model's mean; any other number samples">
        Seed
        <input
          type="number"
          min={0}
          max={Number.MAX_SAFE_INTEGER}
          defaultValue={choice.seed}
          onChange={({ currentTarget: field }) =>
            field.reportValidity() && onChange({ seed: field.valueAsNumber || 0 })
          }
        />
      </label>
    </form>
  );
}
