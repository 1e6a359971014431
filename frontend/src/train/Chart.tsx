import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import type { Loss } from "./curves";
import { count } from "./words";

/** These read on light and on dark, so the canvas need not follow the theme. */
export const lineColours = ["#2f81f7", "#e8850c", "#1fa971", "#c25bd6", "#e5534b", "#16a5b8"];
const height = 150;

export interface Line {
  steps: number[];
  values: number[];
}

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

function optionsFor(lines: number, onCursor: (index?: number) => void): uPlot.Options {
  const axis: uPlot.Axis = {
    stroke: "#7d899c",
    font: "11px system-ui, sans-serif",
    grid: { stroke: "#7d899c26", width: 1 },
    ticks: { show: false },
    values: (_, ticks) => ticks.map((tick) => compact.format(tick)),
  };
  return {
    width: 0,
    height,
    padding: [8, 10, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false }, sync: { key: "losses" } },
    scales: { x: { time: false } },
    axes: [
      { ...axis, size: 22, gap: 4, space: 60, grid: { show: false }, incrs: wholeSteps },
      { ...axis, size: 46, gap: 4, space: 28 },
    ],
    series: [
      {},
      ...lineColours
        .slice(0, lines)
        .map((stroke) => ({ stroke, width: 1.75, spanGaps: true, points: { show: false } })),
    ],
    hooks: { setCursor: [(plot) => onCursor(plot.cursor.idx ?? undefined)] },
  };
}

const wholeSteps = [0, 1, 2, 3, 4, 5, 6, 7, 8].flatMap((power) => [1, 2, 5].map((digit) => digit * 10 ** power));

/** One loss over the steps, with each line's value at the pointer, or else its last. */
export function Chart({ loss, lines }: { loss: Loss; lines: Line[] }): VNode {
  const holder = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  const [cursor, setCursor] = useState<number>();
  const data = uPlot.join(lines.map(({ steps, values }) => [steps, values]));

  useLayoutEffect(() => {
    if (!holder.current) return;
    const made = (plot.current = new uPlot(optionsFor(lines.length, setCursor), [[]], holder.current));
    const sizes = new ResizeObserver(([entry]) => made.setSize({ width: entry?.contentRect.width ?? 0, height }));
    sizes.observe(holder.current);
    return () => {
      sizes.disconnect();
      made.destroy();
    };
  }, [lines.length]);
  useLayoutEffect(() => plot.current?.setData(data));

  const step = cursor === undefined ? undefined : data[0][cursor];
  const valueOf = ({ steps, values }: Line) => values[steps.findLastIndex((at) => at <= (step ?? Infinity))];
  return (
    <figure class="chart">
      <figcaption>
        <h3>{loss.title}</h3>
        {lines.map((line, index) => (
          <span key={index} class="key" style={{ "--colour": lineColours[index] }}>
            {valueOf(line)?.toPrecision(3)}
          </span>
        ))}
        <small>{step === undefined ? (loss.meaning ?? "\u00a0") : `At step ${count(step)}`}</small>
      </figcaption>
      <div ref={holder} role="img" aria-label={`${loss.title} over the steps`} />
    </figure>
  );
}

export function Legend({ names }: { names: string[] }): VNode {
  return (
    <p class="keys">
      {names.map((name, index) => (
        <span key={index} class="key" style={{ "--colour": lineColours[index] }}>
          {name}
        </span>
      ))}
    </p>
  );
}
