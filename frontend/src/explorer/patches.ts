import type { Exploration } from "../masks/explore";
import type { Ball, Point, Scale, ScaleName } from "../masks/types";
import { clamp } from "../ui/keys";

export interface Patch {
  index: number;
  column: number;
  row: number;
  label: number;
  ball: Ball;
  membership: number;
}

/** A ball that is picked out on the picture. */
export interface Highlight {
  scale: ScaleName;
  label: number;
}

const noBall: Ball = { size: 0, lower: 0, upper: 0, mean: 0 };

export function patchAt(exploration: Exploration, name: ScaleName, { x, y }: Point): Patch {
  const { side, columns, labels, balls, memberships } = exploration[name];
  const along = (share: number, pixels: number) => Math.floor(clamp(share * pixels, 0, pixels - 1) / side);
  const [column, row] = [along(x, exploration.span.width), along(y, exploration.span.height)];
  const index = row * columns + column;
  const label = labels[index] ?? 0;
  return { index, column, row, label, ball: balls[label] ?? noBall, membership: memberships[index] ?? 0 };
}

/** An SVG path over every patch that is not in a ball. */
export function pathAround({ side, columns, labels }: Scale, label: number): string {
  let path = "";
  labels.forEach((own, patch) => {
    if (own !== label)
      path += `M${(patch % columns) * side} ${Math.floor(patch / columns) * side}h${side}v${side}h-${side}z`;
  });
  return path;
}
