import type { Bytes } from "../api/message";

export type MaskMode = "binary" | "fuzzy" | "fuzzy_rough";

export interface MaskRequest {
  id: number;
  /** RGBA, row by row. */
  pixels: Bytes;
  width: number;
  height: number;
  mode: MaskMode;
}

export interface ComputedMask {
  /** The confidence of pixel (x, y) at y * width + x, from 0 to 1. */
  values: Float32Array<ArrayBuffer>;
  /** The same values, compressed as the preview socket takes them. */
  packed: Bytes;
}

export type MaskReply = { id: number } & ({ mask: ComputedMask } | { error: string });
