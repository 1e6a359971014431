import type { Point } from "./api";

/** What each loss means, in the order of the charts. Any other is shown under its own name. */
const losses: Record<string, [title: string, meaning: string]> = {
  gan: ["Realism", "How easily the critic spots a translation"],
  disc: ["Critic", "How often the critic is wrong; near 0 it has won"],
  cycle: ["Round trip", "How much is lost going there and back"],
  structure: ["Structure", "How far the trusted edges move"],
  idt: ["Identity", "How much changes that needs no change"],
  change: ["Change", "How far a result is from its input"],
  source: ["Untranslated", "How often the critic takes an untranslated photo for a real one"],
  saturation: ["Saturation", "How far colours run out of range"],
};

export interface Loss {
  kind: string;
  title: string;
  meaning?: string;
}

/** The kinds of loss in a log, whose keys are like `gan_a` and `gan_b`. */
export function lossesOf(points: (Point | undefined)[]): Loss[] {
  const logged = points.flatMap((point) => Object.keys(point ?? {})).filter((key) => key.endsWith("_a"));
  const kinds = new Set([...Object.keys(losses), ...logged.map((key) => key.slice(0, -2))]);
  return [...kinds]
    .filter((kind) => logged.includes(`${kind}_a`))
    .map((kind) => ({ kind, title: losses[kind]?.[0] ?? kind.replaceAll("_", " "), meaning: losses[kind]?.[1] }));
}

/** A loss's keys for a2b and b2a. A critic is logged under the domain that it knows, so B's judges a2b. */
export function keysOf({ kind }: Loss): string[] {
  return (["disc", "source"].includes(kind) ? ["b", "a"] : ["a", "b"]).map((side) => `${kind}_${side}`);
}

/** Averages points over equal stretches of steps, weighing each by the steps that it stands for. */
export function thin(points: Point[], count: number): Point[] {
  const width = 2 ** Math.ceil(Math.log2(Math.max(1, (points.at(-1)?.step ?? 0) / count)));
  const thinned: Point[] = [];
  for (const point of points) {
    const last = thinned.at(-1);
    if (!last || Math.ceil(last.step / width) !== Math.ceil(point.step / width)) {
      thinned.push({ ...point });
      continue;
    }
    const share = (point.step - last.step) / (point.step - (thinned.at(-2)?.step ?? 0));
    for (const [key, value] of Object.entries(point)) last[key] = (last[key] ?? value) * (1 - share) + value * share;
    last.step = point.step;
  }
  return thinned;
}
