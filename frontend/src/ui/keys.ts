import type { Point } from "../masks/types";

export const arrows: Partial<Record<string, Point>> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

/** Whether an event belongs to a text field, which has its own use for keys and for pasting. */
export function isTyping({ target }: Event): boolean {
  return target instanceof Element && target.matches("textarea, input:not([type=range], [type=radio], [type=file])");
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}
