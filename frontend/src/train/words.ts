import type { Job, Kind } from "./api";

export const kindNames: Record<Kind, string> = {
  train: "Training",
  translate: "Translation",
  eval: "Scoring",
  study: "Study",
};

export function statusOf(job: Job): string {
  if (job.canceling) return "Saving…";
  return { queued: "Waiting", running: "Running", succeeded: "Done", failed: "Failed", canceled: "Stopped" }[
    job.status
  ];
}

export const count = (number: number): string => number.toLocaleString("en");

export const counted = (number: number, noun: string): string => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export function duration(seconds: number): string {
  const minutes = Math.round(seconds / 60);
  if (seconds < 100) return `${Math.ceil(seconds)} s`;
  if (minutes < 60) return `${minutes} min`;
  return `${Math.floor(minutes / 60)} h${minutes % 60 ? ` ${minutes % 60} min` : ""}`;
}

/** Reads a budget such as `1h30m`. */
export function secondsOf(budget: string): number {
  const units: Record<string, number> = { h: 3600, m: 60, s: 1, ms: 0.001 };
  return [...budget.matchAll(/([\d.]+)(ms|h|m|s)/g)].reduce(
    (sum, [, n, unit]) => sum + Number(n) * (units[unit ?? ""] ?? 0),
    0,
  );
}

export function budgetOf({ config }: Job): string | undefined {
  if (config.max_train_time) return duration(secondsOf(config.max_train_time));
  return config.max_train_steps && counted(Number(config.max_train_steps), "step");
}

export const when = (time: string): string =>
  new Date(time).toLocaleString(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

/** Names the two directions, a2b first. */
export function directionsOf({ domain_a: a = "A", domain_b: b = "B" }: Job["config"]): [string, string] {
  return [`${a} → ${b}`, `${b} → ${a}`];
}

export const figure = (value: number): string => String(Number(value.toPrecision(4)));
