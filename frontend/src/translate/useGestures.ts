import type { HTMLAttributes } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Point } from "../masks/types";
import { arrows, clamp } from "../ui/keys";
import type { Camera, Lens } from "./camera";

export interface Painter {
  /** As a fraction of the photo's short side. */
  radius: number;
  begin: (point: Point) => void;
  extend: (point: Point) => void;
  abandon: () => void;
}

interface Targets {
  lens: Lens;
  /** Present while a brush is chosen. */
  painter?: Painter;
  onCamera: (move: (lens: Lens) => Camera) => void;
  /** Takes a share of the frame's width. */
  onSplit: (split: number) => void;
}

const middle: Point = { x: 0, y: 0 };
const keyStep = 12;
const doubleClickZoom = 3;

function offsetOf(event: MouseEvent): Point {
  const { left, top, width, height } = (event.currentTarget as Element).getBoundingClientRect();
  return { x: event.clientX - left - width / 2, y: event.clientY - top - height / 2 };
}

const between = (a: Point, b: Point) => ({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });
const distance = (a: Point, b: Point) => Math.max(Math.hypot(a.x - b.x, a.y - b.y), 1);

/** The handlers of the picture's frame, and the brush's offset from its middle. */
export function useGestures({ lens, painter, onCamera, onSplit }: Targets): [HTMLAttributes<HTMLDivElement>, Point?] {
  const pointers = useRef(new Map<number, Point>()).current;
  const dragging = useRef<"paint" | "split" | "pan">("pan");
  const paintingByKey = useRef(false);
  const [cursor, setCursor] = useState<Point>();
  const splitAt = ({ x }: Point) => onSplit(0.5 + x / lens.frame.width);

  const onPointerDown = (event: PointerEvent) => {
    if (event.button > 1) return;
    const at = offsetOf(event);
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, at);
    if (pointers.size > 1 && dragging.current === "paint") painter?.abandon();
    const onDivider = (event.target as Element).closest(".divider") !== null;
    if (pointers.size > 1 || event.button === 1) dragging.current = "pan";
    else if (painter && !onDivider) dragging.current = "paint";
    else dragging.current = onDivider || lens.camera.zoom === 1 ? "split" : "pan";
    if (dragging.current === "paint") painter?.begin(lens.pointAt(at));
    // A finger may yet turn out to be half of a pinch.
    if (dragging.current === "split" && !onDivider && event.pointerType === "mouse") splitAt(at);
  };

  const onPointerMove = (event: PointerEvent) => {
    const [from, to] = [pointers.get(event.pointerId), offsetOf(event)];
    setCursor(painter && to);
    if (!from) return;
    pointers.set(event.pointerId, to);
    const other = [...pointers.values()].find((point) => point !== to);
    if (other) {
      onCamera((now) =>
        now.moved(distance(to, other) / distance(from, other), between(from, other), between(to, other)),
      );
    } else if (dragging.current === "pan") onCamera((now) => now.moved(1, from, to));
    else if (dragging.current === "paint") painter?.extend(lens.pointAt(to));
    else splitAt(to);
  };

  const release = (event: PointerEvent) => pointers.delete(event.pointerId);

  const onWheel = (event: WheelEvent) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    // A touchpad's pinch arrives as small steps with the control key.
    const factor = Math.exp(-clamp(pixels * (event.ctrlKey ? 0.01 : 0.002), -0.4, 0.4));
    const at = offsetOf(event);
    onCamera((now) => now.moved(factor, at));
  };

  const onDblClick = (event: MouseEvent) => {
    const at = offsetOf(event);
    if (!painter) onCamera((now) => now.moved(now.camera.zoom > 1 ? 0 : doubleClickZoom, at));
  };

  const steerBrush = (brush: Painter, step: Point, painting: boolean) => {
    const from = cursor ?? middle;
    const [right, down] = [lens.frame.width / 2, lens.frame.height / 2];
    const to = { x: clamp(from.x + keyStep * step.x, -right, right), y: clamp(from.y + keyStep * step.y, -down, down) };
    setCursor(to);
    if (painting && !paintingByKey.current) brush.begin(lens.pointAt(from));
    if (painting) brush.extend(lens.pointAt(to));
    paintingByKey.current = painting && step !== middle;
  };

  const onKeyDown = (event: KeyboardEvent) => {
    const step = arrows[event.key] ?? (painter && event.key === " " ? middle : undefined);
    if (!step || event.target !== event.currentTarget) return;
    event.preventDefault();
    if (painter) steerBrush(painter, step, event.shiftKey || step === middle);
    else onCamera((now) => now.moved(1, { x: 4 * keyStep * step.x, y: 4 * keyStep * step.y }, middle));
  };

  const onKeyUp = ({ shiftKey }: KeyboardEvent) => (paintingByKey.current &&= shiftKey);
  const onPointerLeave = () => setCursor(undefined);
  const ends = { onPointerUp: release, onPointerCancel: release, onPointerLeave, onKeyUp };
  return [{ onPointerDown, onPointerMove, onWheel, onDblClick, onKeyDown, ...ends }, painter && cursor];
}
