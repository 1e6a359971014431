import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { Exploration } from "../masks/explore";
import { type MapName, type Point, type ScaleName, scaleNames } from "../masks/types";
import { arrows, clamp } from "../ui/keys";
import { Legend } from "../ui/Legend";
import { Picture } from "../ui/Picture";
import { type Highlight, patchAt, pathAround } from "./patches";
import { stages } from "./stages";

interface Props {
  photo: ImageBitmap;
  exploration: Exploration;
  stage: MapName | ScaleName;
  /** How much of the photo shows through, from 0 to 1. */
  showThrough: number;
  point: Point;
  highlight?: Highlight;
  /** Called without a point when the pointing ends. */
  onPoint: (point?: Point) => void;
}

/** One stage over the photo, with the patch that is pointed at and its ball. */
export function Figure({ photo, exploration, stage, showThrough, point, highlight, onPoint }: Props): VNode {
  const { span } = exploration;
  const { image, palette } = exploration.drawings[stage];
  const [scale, label] = [highlight && exploration[highlight.scale], highlight?.label];
  const veil = useMemo(() => scale && pathAround(scale, label ?? 0), [scale, label]);
  const follow = (event: PointerEvent) => {
    const { left, top, width, height } = (event.currentTarget as Element).getBoundingClientRect();
    onPoint({ x: clamp((event.clientX - left) / width, 0, 1), y: clamp((event.clientY - top) / height, 0, 1) });
  };
  const step = (event: KeyboardEvent) => {
    const arrow = arrows[event.key];
    if (event.key === "Escape") onPoint();
    if (!arrow) return;
    event.preventDefault();
    const { side } = exploration[stage === "coarse" ? stage : "fine"];
    onPoint({
      x: clamp(point.x + (arrow.x * side) / span.width, 0, 1),
      y: clamp(point.y + (arrow.y * side) / span.height, 0, 1),
    });
  };
  return (
    <figure
      class="map-figure"
      role="application"
      tabIndex={0}
      aria-label={stages[stage].name}
      aria-description="Arrows move from patch to patch."
      onPointerDown={follow}
      onPointerMove={follow}
      onPointerLeave={({ pointerType }) => pointerType === "mouse" && onPoint()}
      onBlur={() => onPoint()}
      onKeyDown={step}
    >
      <Picture source={photo} style={{ filter: `grayscale(${1 - showThrough ** 2})` }} />
      <Picture source={image} style={{ opacity: 1 - showThrough }} class="map" label={`${stages[stage].name} map`} />
      <svg viewBox={`0 0 ${span.width} ${span.height}`} preserveAspectRatio="none" aria-hidden="true">
        {veil && <path class="veil" d={veil} />}
        {scaleNames.map((name) => {
          const [{ side }, { column, row }] = [exploration[name], patchAt(exploration, name, point)];
          return <rect key={name} class={name} x={column * side} y={row * side} width={side} height={side} />;
        })}
      </svg>
      {palette && <Legend palette={palette} />}
      <figcaption>{stages[stage].name}</figcaption>
    </figure>
  );
}
