import type { VNode } from "preact";
import type { MaskMode } from "../masks/protocol";
import { Options } from "../ui/Options";
import { Picture } from "../ui/Picture";
import type { Preview } from "./Previewer";
import type { Route } from "./routes";
import { type Layer, layerNames } from "./Stage";

interface Control<Value> {
  value: Value;
  onChange: (value: Value) => void;
}

export function RoutePicker({ routes, value, onChange }: Control<Route> & { routes: Route[] }): VNode {
  const severalModels = new Set(routes.map(({ settings }) => settings.model)).size > 1;
  return (
    <Options
      legend="Translate"
      kind="routes"
      values={routes}
      isChosen={({ key }) => key === value.key}
      onChange={onChange}
      label={({ from, to, settings }) => (
        <>
          {from} → {to}
          {severalModels && <small>{settings.model}</small>}
        </>
      )}
    />
  );
}

export function LayerPicker({ preview, value, onChange }: Control<Layer> & { preview: Preview }): VNode {
  return (
    <Options<Layer>
      legend="Show"
      kind="layers"
      values={["after", "mask", "heat"]}
      isChosen={(layer) => layer === value}
      onChange={onChange}
      label={(layer) => (
        <>
          <Picture source={preview[layer]} />
          {layerNames[layer]}
        </>
      )}
    />
  );
}

const maskModes: Record<MaskMode, { name: string; hint: string }> = {
  binary: { name: "Binary", hint: "Each region is trusted or not." },
  fuzzy: { name: "Fuzzy", hint: "Edges that last across scales are trusted more." },
  fuzzy_rough: { name: "Fuzzy-rough", hint: "Like fuzzy, but mixed regions are discounted." },
};

export function MaskModePicker({ value, onChange }: Control<MaskMode>): VNode {
  return (
    <section>
      <Options<MaskMode>
        legend="Mask"
        kind="segments"
        values={["binary", "fuzzy", "fuzzy_rough"]}
        isChosen={(mode) => mode === value}
        onChange={onChange}
        label={(mode) => maskModes[mode].name}
      />
      <p class="hint">{maskModes[value].hint} The mask weighs the drift; it does not change the result.</p>
    </section>
  );
}

export function DriftScore({ preview }: { preview: Preview }): VNode {
  return (
    <section class="drift">
      <label for="drift">Drift score</label>
      <output id="drift">{preview.drift.toFixed(4)}</output>
      <p class="hint">How much the edges that the mask trusts have changed. Lower is more faithful; 0 is untouched.</p>
    </section>
  );
}
