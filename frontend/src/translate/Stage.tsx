import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { View } from "../api/socket";
import type { Brush } from "../masks/types";
import { Icon, IconButton } from "../ui/Icon";
import { isTyping } from "../ui/keys";
import { Options } from "../ui/Options";
import { Slider } from "../ui/Slider";
import { useSize } from "../ui/useSize";
import { type Camera, fitted, Lens } from "./camera";
import type { Choice } from "./choice";
import { abandon, begin, clear, extend, redo, undo } from "./history";
import type { Preview } from "./Previewer";
import type { Painter } from "./useGestures";
import { type Layer, Viewer } from "./Viewer";

type Tool = Brush | "move";

const tools: Record<Tool, { name: string; key: string; hint: string }> = {
  move: { name: "Compare", key: "c", hint: "Drag the divider; zoom in and drag to pan" },
  lock: { name: "Lock", key: "l", hint: "Paint where the photo's structure must stay" },
  free: { name: "Free", key: "f", hint: "Paint where the model may do as it likes; this also removes protection" },
  protect: { name: "Protect", key: "p", hint: "Paint what must keep its original pixels" },
};
const toolNames = Object.keys(tools) as Tool[];

const zoomStep = 1.5;

interface Props {
  active: boolean;
  preview: Preview;
  choice: Choice;
  layer: Layer;
  strokes?: ImageData;
  onChange: (change: (choice: Choice) => Choice) => void;
  onView: (view: View) => void;
}

/** The picture with its tools. It is made anew for each photo. */
export function Stage({ active, preview, choice, layer, strokes, onChange, onView }: Props): VNode {
  const element = useRef<HTMLDivElement>(null);
  const stage = useSize(element);
  const { width, height } = preview.source.size;
  const [camera, setCamera] = useState(fitted);
  const [tool, setTool] = useState<Tool>("move");
  const [brushPixels, setBrushPixels] = useState(64);
  const lens = useMemo(() => stage && new Lens({ width, height }, stage, camera), [width, height, stage, camera]);
  useLayoutEffect(() => lens && onView(lens.view()), [lens, onView]);

  const onCamera = (move: (lens: Lens) => Camera) =>
    setCamera((now) => (stage ? move(new Lens({ width, height }, stage, now)) : now));
  const zoom = (factor: number) => onCamera((now) => now.moved(factor));

  useEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      const key = event.key.toLowerCase();
      const action =
        event.ctrlKey || event.metaKey
          ? { z: () => onChange(event.shiftKey ? redo : undo), y: () => onChange(redo) }[key]
          : { "+": () => zoom(zoomStep), "=": () => zoom(zoomStep), "-": () => zoom(1 / zoomStep), "0": () => zoom(0) }[
              key
            ];
      const picked = toolNames.find((name) => tools[name].key === key && !event.ctrlKey && !event.metaKey);
      if (!active || event.altKey || isTyping(event) || !(action ?? picked)) return;
      event.preventDefault();
      if (picked) setTool(picked);
      else action?.();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });

  const painterOf = (brush: Brush, { scene }: Lens): Painter => {
    const radius = brushPixels / 2 / Math.min(scene.width, scene.height);
    return {
      radius,
      begin: (point) => onChange((now) => begin(now, { brush, radius, points: [point] })),
      extend: (point) => onChange((now) => extend(now, point)),
      abandon: () => onChange(abandon),
    };
  };
  return (
    <section class="stage" data-tool={tool}>
      <div class="easel" ref={element}>
        {lens && (
          <Viewer
            {...{ preview, layer, strokes, lens, onCamera }}
            painter={tool === "move" ? undefined : painterOf(tool, lens)}
          />
        )}
      </div>
      <div class="toolbar">
        <Options<Tool>
          legend="Tool"
          kind="segments tools"
          values={toolNames}
          isChosen={(name) => name === tool}
          onChange={setTool}
          title={(name) => `${tools[name].hint} (${tools[name].key.toUpperCase()})`}
          label={(name) => (
            <span class={`tool ${name}`}>
              <Icon name={name} />
              <span>{tools[name].name}</span>
            </span>
          )}
        />
        {tool !== "move" && (
          <Slider
            label="Brush size"
            min={8}
            max={240}
            step={4}
            value={brushPixels}
            text={`${brushPixels} px`}
            onChange={setBrushPixels}
          />
        )}
        <div class="cluster" role="group" aria-label="Strokes">
          <IconButton icon="undo" label="Undo" disabled={!choice.strokes.length} onClick={() => onChange(undo)} />
          <IconButton icon="redo" label="Redo" disabled={!choice.undone.length} onClick={() => onChange(redo)} />
          <IconButton
            icon="clear"
            label="Clear strokes"
            disabled={!choice.strokes.length}
            onClick={() => onChange(clear)}
          />
        </div>
        <div class="cluster zoom" role="group" aria-label="Zoom">
          <IconButton icon="minus" label="Zoom out" disabled={camera.zoom === 1} onClick={() => zoom(1 / zoomStep)} />
          <button class="icon-button" type="button" title="Fit the photo in (0)" onClick={() => zoom(0)}>
            {Math.round(100 * (lens?.scale ?? 1))}%
          </button>
          <IconButton icon="plus" label="Zoom in" onClick={() => zoom(zoomStep)} />
        </div>
      </div>
    </section>
  );
}
