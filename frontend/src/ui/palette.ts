import type { Size } from "../api/socket";

type Colour = [red: number, green: number, blue: number];

/** Colours for the values from 0 to `top`, as 256 opaque RGBA pixels. */
interface Palette {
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

export const maskPalette = gradient(1, [
  [8, 14, 34],
  [28, 96, 176],
  [84, 190, 232],
  [176, 232, 248],
  [246, 253, 255],
]);

// The scale is fixed, so that heat maps of different settings can be compared.
export const driftPalette = gradient(0.8, [
  [14, 8, 28],
  [110, 28, 112],
  [214, 66, 74],
  [250, 156, 42],
  [255, 248, 190],
]);

export function paint(values: Float32Array, { width, height }: Size, { top, pixels }: Palette): ImageData {
  const image = new ImageData(width, height);
  const painted = new Uint32Array(image.data.buffer);
  values.forEach((value, index) => {
    painted[index] = pixels[Math.round(Math.min(value / top, 1) * (levels - 1))] ?? 0;
  });
  return image;
}
