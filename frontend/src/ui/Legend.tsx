import type { VNode } from "preact";
import { cssColour, type Palette } from "./palette";

const stops = [0, 64, 128, 191, 255];

/** A palette's colour scale, with what its two ends mean. */
export function Legend({ palette, low, high }: { palette: Palette; low?: string; high?: string }): VNode {
  const colours = stops.map((level) => cssColour(palette.pixels[level] ?? 0));
  return (
    <div class="legend" role="group" aria-label="Colour scale">
      <span>0 {low}</span>
      <i style={{ background: `linear-gradient(90deg, ${colours.join()})` }} />
      <span>
        {Number(palette.top.toPrecision(2))} {high}
      </span>
    </div>
  );
}
