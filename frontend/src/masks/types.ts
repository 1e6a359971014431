import type { Bytes } from "../api/message";

export interface Size {
  width: number;
  height: number;
}

/** A place in a picture, in fractions of its width and height. */
export interface Point {
  x: number;
  y: number;
}

export interface Pixels extends Size {
  /** RGBA, row by row. */
  pixels: Bytes;
}

export const maskModes = ["binary", "fuzzy", "fuzzy_rough"] as const;
export type MaskMode = (typeof maskModes)[number];
export const modeNames: Record<MaskMode, string> = { binary: "Binary", fuzzy: "Fuzzy", fuzzy_rough: "Fuzzy-rough" };

export type Brush = "lock" | "free" | "protect";

export interface Stroke {
  /** Stays the same while the stroke grows. */
  id: number;
  brush: Brush;
  /** As a fraction of the picture's short side. */
  radius: number;
  points: Point[];
}

/** The settings of an analysis, under the names of docs/masks.md. */
export type Params = Record<
  | "persistence_scale"
  | "persistence_gain"
  | "fine_patch"
  | "fine_balls"
  | "coarse_patch"
  | "coarse_balls"
  | "iterations"
  | "seed"
  | "lower_percentile"
  | "upper_percentile"
  | "ball_weight"
  | "boundary_penalty"
  | "fine_weight",
  number
>;

export type MapName =
  "luminance" | "gradient" | "pooled" | "persistence" | "membership" | "lower" | "upper" | "boundary" | MaskMode;

export interface Ball {
  size: number;
  lower: number;
  upper: number;
  mean: number;
}

export const scaleNames = ["fine", "coarse"] as const;
export type ScaleName = (typeof scaleNames)[number];

/** Square patches grouped into balls. The arrays have a value for each patch, row by row. */
export interface Scale {
  side: number;
  columns: number;
  rows: number;
  balls: Ball[];
  /** Of the balls' means. */
  median: number;
  labels: Float32Array;
  memberships: Float32Array;
  values: Record<MaskMode, Float32Array>;
}
