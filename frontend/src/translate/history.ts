import type { Point, Stroke } from "../masks/types";
import type { Choice } from "./choice";

let lastId = 0;

/** A lock of 0 is the network's own result whatever the mask, so the first stroke of the lock brush turns it on. */
const wakingLock = 0.3;

export function begin(choice: Choice, stroke: Omit<Stroke, "id">): Choice {
  const lock = stroke.brush === "lock" && choice.lock === 0 ? wakingLock : choice.lock;
  return { ...choice, lock, strokes: [...choice.strokes, { ...stroke, id: ++lastId }], undone: [] };
}

export function extend(choice: Choice, point: Point): Choice {
  const last = choice.strokes.at(-1);
  return last ? { ...choice, strokes: choice.strokes.with(-1, { ...last, points: [...last.points, point] }) } : choice;
}

/** Drops the stroke under way, which turned out to be the start of a pinch. */
export function abandon(choice: Choice): Choice {
  return { ...choice, strokes: choice.strokes.slice(0, -1) };
}

export function undo(choice: Choice): Choice {
  const last = choice.strokes.at(-1);
  return last ? { ...abandon(choice), undone: [...choice.undone, last] } : choice;
}

export function redo(choice: Choice): Choice {
  const next = choice.undone.at(-1);
  return next ? { ...choice, strokes: [...choice.strokes, next], undone: choice.undone.slice(0, -1) } : choice;
}

/** Undoes every stroke, so that redo can bring them back. */
export function clear(choice: Choice): Choice {
  return { ...choice, strokes: [], undone: [...choice.undone, ...choice.strokes.toReversed()] };
}
