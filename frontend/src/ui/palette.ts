import type { Size } from "../masks/types";

type Colour = [red: number, green: number, blue: number];

/** Colours for the values from 0 to `top`, as 256 opaque RGBA pixels. */
export interface Palette {
  top: number;
  pixels: Uint32Array;
}

const levels = 256;

function gradient(top: number, stops: Colour[]): Palette {
  const bytes = new Uint8ClampedArray(4 * levels).fill(255);
  for (let level = 0; level < levels; level++) {
    const position = (level / (levels - 1)) * (stops.length - 1);
    for (const channel of [0, 1, 2] as const) {
      const blend = (sum: number, stop: Colour, index: number) =>
        sum + stop[channel] * Math.max(0, 1 - Math.abs(position - index));
      bytes[4 * level + channel] = stops.reduce(blend, 0);
    }
  }
  return { top, pixels: new Uint32Array(bytes.buffer) };
}

export const greyPalette = gradient(1, [
  [0, 0, 0],
  [255, 255, 255],
]);

export const maskPalette = gradient(1, [
  [10, 12, 40],
  [34, 70, 168],
  [36, 164, 208],
  [132, 230, 196],
  [252, 255, 226],
]);

// The scale is fixed, so that heat maps of different settings can be compared.
export const driftPalette = gradient(0.4, [
  [14, 8, 28],
  [110, 28, 112],
  [214, 66, 74],
  [250, 156, 42],
  [255, 248, 190],
]);

export function paint(values: Float32Array, { width, height }: Size, { top, pixels }: Palette): ImageData {
  const image = new ImageData(width, height);
  const painted = new Uint32Array(image.data.buffer);
  const scale = (levels - 1) / top;
  for (let index = 0; index < painted.length; index++) {
    painted[index] = pixels[Math.min(((values[index] ?? 0) * scale + 0.5) | 0, levels - 1)] ?? 0;
  }
  return image;
}

/** A colour for a ball, far round the hue circle from its neighbours'. */
export function ballPixel(ball: number): number {
  const goldenTurn = 0.381966;
  const middle = [165, 125, 190][ball % 3] ?? 0;
  const channel = (phase: number) => Math.round(middle + 65 * Math.cos(2 * Math.PI * (ball * goldenTurn + phase)));
  return channel(0.55) | (channel(0.22) << 8) | (channel(0.88) << 16) | (255 << 24);
}

export function cssColour(pixel: number): string {
  return `rgb(${pixel & 255} ${(pixel >> 8) & 255} ${(pixel >> 16) & 255})`;
}
