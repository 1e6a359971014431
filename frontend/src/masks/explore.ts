// The worker's tasks for the explorer.
import type { Bytes } from "../api/message";
import { ballPixel, driftPalette, greyPalette, maskPalette, paint, type Palette } from "../ui/palette";
import { describeFormat } from "./formats";
import { callGo } from "./module";
import type { MapName, MaskMode, Params, Pixels, Scale, ScaleName, Size } from "./types";

/** The side of the square that FROST squashes every picture to. */
export const frostSide = 286;
const shortSide = 256;
const longestSide = 1024;
/** Some browsers have no larger canvas. */
const canvasSide = 4096;
const displaySide = 1600;

export interface Opened {
  picture: ImageBitmap;
  /** In its own proportions, and on FROST's grid. */
  shaped: Pixels;
  squashed: Pixels;
}

function scaled({ width, height }: Size, most: number): [width: number, height: number] {
  const scale = Math.min(most, 1);
  return [Math.max(Math.round(width * scale), 1), Math.max(Math.round(height * scale), 1)];
}

export async function open(file: File): Promise<Opened> {
  const full = await createImageBitmap(file).catch(async (cause: unknown) => {
    throw new Error(await describeFormat(file), { cause });
  });
  const long = Math.max(full.width, full.height);
  const [width, height] = scaled(full, canvasSide / long);
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error("this browser cannot draw a picture that large");
  context.imageSmoothingQuality = "high";
  context.drawImage(full, 0, 0, width, height);
  const whole = { width, height, pixels: new Uint8Array(context.getImageData(0, 0, width, height).data.buffer) };
  const [resizeWidth, resizeHeight] = scaled(full, displaySide / long);
  const shape = scaled(full, Math.min(shortSide / Math.min(full.width, full.height), longestSide / long));
  return {
    picture: await createImageBitmap(full, { resizeWidth, resizeHeight, resizeQuality: "high" }),
    shaped: callGo("shrink", whole, ...shape),
    squashed: callGo("shrink", whole, frostSide, frostSide),
  };
}

export interface Drawing {
  image: ImageData;
  /** None for balls, whose colours only tell them apart. */
  palette?: Palette;
}

export interface Exploration extends Record<ScaleName, Scale> {
  params: Params;
  drawings: Record<MapName | ScaleName, Drawing>;
  /** How much of the padded grid of patches the picture covers, in pixels. */
  span: Size;
}

/** Most maps stay far below 1, so each scale ends near its map's highest value. L, U and their gap share one. */
function paletteOf(name: MapName, maps: Record<MapName, Float32Array>): Palette {
  if (name === "luminance") return greyPalette;
  const measured = maps[name === "lower" || name === "boundary" ? "upper" : name];
  const top = Math.ceil(10 * measured.reduce((highest, value) => Math.max(highest, value), 0.1)) / 10;
  return { ...(name === "gradient" || name === "pooled" ? driftPalette : maskPalette), top };
}

export function explore(request: { picture: Pixels; params: Params; squashed: boolean }): Exploration {
  const { picture, params, squashed } = request;
  const { maps, fine, coarse } = callGo("explore", picture, params, squashed);
  const { width, height } = picture;
  const span = squashed ? { width: fine.columns * fine.side, height: fine.rows * fine.side } : { width, height };
  const painted = Object.entries(maps).map(([name, values]) => {
    const palette = paletteOf(name as MapName, maps);
    return [name, { image: paint(values, picture, palette), palette }];
  });
  const balls = { fine: { image: paintBalls(fine, span) }, coarse: { image: paintBalls(coarse, span) } };
  const drawings = { ...(Object.fromEntries(painted) as Record<MapName, Drawing>), ...balls };
  return { params, fine, coarse, span, drawings };
}

function paintBalls({ side, columns, labels, balls }: Scale, { width, height }: Size): ImageData {
  const image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  const colours = balls.map((_, ball) => ballPixel(ball));
  for (let index = 0; index < pixels.length; index++) {
    const patch = Math.floor(index / width / side) * columns + Math.floor((index % width) / side);
    pixels[index] = colours[labels[patch] ?? 0] ?? 0;
  }
  return image;
}

export function npz(request: { picture: Pixels; params: Params; content: MaskMode | "stats" }): Bytes {
  return callGo("npz", request.picture, request.params, request.content);
}

export function defaults(): Params {
  return callGo("defaults");
}
