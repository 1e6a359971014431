// The worker's tasks for the Translate view.
import type { Bytes } from "../api/message";
import { maskPalette, paint } from "../ui/palette";
import { callGo, type Layer, starts } from "./module";
import type { MaskMode, Pixels, Size, Stroke } from "./types";

export interface SteerRequest {
  /** Requests with one id have the same picture. */
  id: number;
  picture: Pixels;
  mode: MaskMode;
  strokes: Stroke[];
}

export interface Steering {
  /** The parts that a preview request takes: the packed mask, and the strokes as PNG files. */
  parts: { mask: Bytes; edits?: Bytes; protect?: Bytes };
  /** The strokes in colour. */
  strokes?: ImageData;
}

interface Loaded {
  key: string;
  strokes: Stroke[];
  packed: Partial<Record<MaskMode, Bytes>>;
}

let loaded: Loaded | undefined;

function catchUp({ id, picture, strokes }: SteerRequest): Loaded {
  const key = `${starts}/${id}`;
  if (loaded?.key !== key) {
    callGo("load", picture);
    loaded = { key, strokes: [], packed: {} };
  }
  paintChanges(loaded.strokes, strokes);
  loaded.strokes = strokes;
  return loaded;
}

export function steer(request: SteerRequest): Steering {
  const mask = (catchUp(request).packed[request.mode] ??= callGo("pack", request.mode));
  const { edits, protect } = callGo("layers");
  return {
    parts: { mask, edits: edits?.file, protect: protect?.file },
    strokes: (edits ?? protect) && tint(request.picture, edits, protect),
  };
}

/** The browser compiles the module's code and grows its memory on first use, which a photo should not wait for. */
export function rehearse(): void {
  const side = 256;
  const pixels = Uint8Array.from({ length: 4 * side * side }, (_, index) => (index * index) >> 12);
  const strokes: Stroke[] = [{ id: 0, brush: "lock", radius: 0.1, points: [{ x: 0.5, y: 0.5 }] }];
  steer({ id: 0, picture: { width: side, height: side, pixels }, mode: "fuzzy", strokes });
}

/** The mask with its edits, in colour. */
export function paintMask(request: SteerRequest): ImageData {
  catchUp(request);
  return paint(callGo("edited", request.mode), request.picture, maskPalette);
}

/** Paints only what is new, unless a stroke was undone. */
function paintChanges(painted: Stroke[], strokes: Stroke[]): void {
  const continued = painted.every(({ id }, index) => strokes[index]?.id === id);
  if (!continued) callGo("wipe");
  strokes.forEach(({ brush, radius, points }, index) => {
    const done = continued ? (painted[index]?.points.length ?? 0) : 0;
    points.slice(done).forEach((to, step) => callGo("line", brush, radius, points[done + step - 1] ?? to, to));
  });
}

// As little-endian RGBA without the alpha. They are the brushes' colours in base.css.
const lockColour = 0xffa63d;
const freeColour = 0x2e9fff;
const protectColour = 0x8ad62f;
const unedited = 128;

function tint({ width, height }: Size, edits?: Layer, protect?: Layer): ImageData {
  const image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  for (let index = 0; index < pixels.length; index++) {
    const edit = (edits?.levels[index] ?? unedited) - unedited;
    const kept = protect?.levels[index] ?? 0;
    if (edit === 0 && kept === 0) continue;
    const editAlpha = Math.min(2 * Math.abs(edit), 255);
    const colour = kept > 0 && kept >= editAlpha ? protectColour : edit > 0 ? lockColour : freeColour;
    pixels[index] = colour | (Math.max(kept, editAlpha) << 24);
  }
  return image;
}
