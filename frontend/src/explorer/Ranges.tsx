import type { VNode } from "preact";
import type { Exploration } from "../masks/explore";
import { type Point, scaleNames } from "../masks/types";
import { ballPixel, cssColour } from "../ui/palette";
import { type Highlight, patchAt } from "./patches";

interface Props {
  exploration: Exploration;
  point: Point;
  onBall: (ball?: Highlight) => void;
}

/** Every ball's range from L to U with its mean, from the plainest ball to the most structured. */
export function Ranges({ exploration, point, onBall }: Props): VNode {
  const highest = Math.max(
    ...scaleNames.flatMap((name) => exploration[name].balls.map(({ upper, mean }) => Math.max(upper, mean))),
  );
  const top = Math.max(Math.ceil(10 * highest), 1) / 10;
  const height = (value: number) => `${(100 * value) / top}%`;
  return (
    <section class="ranges">
      <h2>
        Balls, from L to U <small>● mean ┄ median</small>
      </h2>
      <div class="axis" aria-hidden="true">
        <span>{top}</span>
        <span>0</span>
      </div>
      {scaleNames.map((scale) => {
        const { balls, median } = exploration[scale];
        const pointed = patchAt(exploration, scale, point).label;
        const ranked = balls.map((ball, label) => ({ ...ball, label })).sort((a, b) => a.mean - b.mean);
        return (
          <div
            key={scale}
            class="plot"
            role="group"
            aria-label={`Ranges of the ${scale} balls`}
            style={{ flexGrow: balls.length + 2 }}
          >
            {ranked.map(({ label, lower, upper, mean, size }) => (
              <button
                key={label}
                type="button"
                title={`Ball ${label + 1}: ${size} patches, L ${lower.toFixed(2)}, U ${upper.toFixed(2)}, mean ${mean.toFixed(2)}`}
                aria-current={label === pointed}
                style={{
                  "--lower": height(lower),
                  "--upper": height(upper),
                  "--mean": height(mean),
                  "--ball": cssColour(ballPixel(label)),
                }}
                onPointerEnter={() => onBall({ scale, label })}
                onFocus={() => onBall({ scale, label })}
                onPointerLeave={({ pointerType }) => pointerType === "mouse" && onBall()}
                onBlur={() => onBall()}
              />
            ))}
            <hr style={{ bottom: height(median) }} />
            <span>{scale}</span>
          </div>
        );
      })}
    </section>
  );
}
