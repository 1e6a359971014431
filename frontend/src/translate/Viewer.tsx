import type { CSSProperties, VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Box } from "../api/socket";
import { inWorker } from "../masks/client";
import { Icon } from "../ui/Icon";
import { clamp } from "../ui/keys";
import { Legend } from "../ui/Legend";
import { driftPalette, maskPalette } from "../ui/palette";
import { Picture } from "../ui/Picture";
import { type Camera, type Lens, wholeBox } from "./camera";
import type { Preview } from "./Previewer";
import { type Painter, useGestures } from "./useGestures";

/** The picture of a preview that is shown beside the photo. */
export type Layer = "result" | "mask" | "drift";

export const layerNames: Record<Layer, string> = { result: "Result", mask: "Mask", drift: "Drift" };

interface Props {
  preview: Preview;
  layer: Layer;
  strokes?: ImageData;
  lens: Lens;
  painter?: Painter;
  onCamera: (move: (lens: Lens) => Camera) => void;
}

/** How far each key moves the divider, in percent. */
const keySteps: Partial<Record<string, number>> = {
  ArrowLeft: -2,
  ArrowDown: -2,
  ArrowRight: 2,
  ArrowUp: 2,
  PageDown: -10,
  PageUp: 10,
  Home: -100,
  End: 100,
};

function Divider({ split, onSplit }: { split: number; onSplit: (split: number) => void }): VNode {
  const step = (event: KeyboardEvent) => {
    const distance = keySteps[event.key];
    if (distance === undefined) return;
    event.preventDefault();
    onSplit(split + distance / 100);
  };
  return (
    <div
      class="divider"
      role="slider"
      tabIndex={0}
      aria-label="Divider"
      aria-valuenow={Math.round(100 * split)}
      onKeyDown={step}
    >
      <Icon name="move" />
    </div>
  );
}

/** The mask's picture, which is made only while it is wanted. */
function useMask({ source, choice: { maskMode, strokes } }: Preview, wanted: boolean): ImageData | undefined {
  const [mask, setMask] = useState<ImageData>();
  useLayoutEffect(() => {
    const request = { id: source.id, picture: source.working, mode: maskMode, strokes };
    // A worker that fails is reported by the preview, which needs it too.
    if (wanted) inWorker("paintMask", request).then(setMask, () => undefined);
  }, [wanted, source, maskMode, strokes]);
  return mask;
}

/** The photo and its result in one frame, under one camera, split by a divider. */
export function Viewer({ preview, layer, strokes, lens, painter, onCamera }: Props): VNode {
  const [split, setSplit] = useState(0.5);
  const onSplit = (share: number) => setSplit(clamp(share, 0, 1));
  const [handlers, cursor] = useGestures({ lens, painter, onCamera, onSplit });
  const { source, original, whole, latest } = preview;
  const mask = useMask(preview, layer === "mask");
  const map = { result: undefined, mask, drift: preview.heat }[layer];
  const place = ({ left, top, right, bottom }: Box): CSSProperties => ({
    left: `${(left - lens.box.left) * lens.scene.width}px`,
    top: `${(top - lens.box.top) * lens.scene.height}px`,
    width: `${(right - left) * lens.scene.width}px`,
    height: `${(bottom - top) * lens.scene.height}px`,
  });
  const diameter = `${2 * (painter?.radius ?? 0) * Math.min(lens.scene.width, lens.scene.height)}px`;
  return (
    <div
      {...handlers}
      class={`viewer ${painter ? "painting" : lens.camera.zoom > 1 ? "panning" : "splitting"}`}
      data-clear={source.clear}
      style={{ width: `${lens.frame.width}px`, height: `${lens.frame.height}px`, "--split": `${100 * split}%` }}
      role="application"
      tabIndex={0}
      aria-label="Picture"
      aria-description={painter ? "Arrows move the brush. Space dabs, and Shift with arrows paints." : "Arrows pan."}
    >
      <figure class="before">
        <Picture source={source.picture} style={place(wholeBox)} label="Your photo" />
        {original && <Picture source={original.picture} style={place(original.view)} class="over" />}
        <figcaption>Original</figcaption>
      </figure>
      <figure class={`after ${layer}`}>
        {whole !== latest && <Picture key="whole" source={whole.picture} style={place(wholeBox)} />}
        <Picture key="latest" source={latest.picture} style={place(latest.view)} class="over" label="Result" />
        {map && <Picture key="map" source={map} style={place(wholeBox)} class="map" label={layerNames[layer]} />}
        <figcaption>{layer === "result" ? preview.choice.route.to : layerNames[layer]}</figcaption>
      </figure>
      {painter && strokes && <Picture source={strokes} style={place(wholeBox)} class="strokes" label="Strokes" />}
      {layer === "mask" && <Legend palette={maskPalette} low="free" high="trusted" />}
      {layer === "drift" && <Legend palette={driftPalette} low="kept" high="moved" />}
      <Divider split={split} onSplit={onSplit} />
      {cursor && (
        <i class="brush" style={{ width: diameter, height: diameter, translate: `${cursor.x}px ${cursor.y}px` }} />
      )}
    </div>
  );
}
