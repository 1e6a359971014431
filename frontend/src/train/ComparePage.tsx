import type { VNode } from "preact";
import { useCallback } from "preact/hooks";
import { get } from "../api/http";
import { linkTo } from "../navigation";
import { download, getCurves, type Job, jobPath, newestScoring, type Point } from "./api";
import { Card } from "./Card";
import { Chart, Legend, lineColours } from "./Chart";
import { lossesOf, thin } from "./curves";
import { useAction, useLoaded } from "./hooks";
import { chartPoints } from "./JobPage";
import { type Cells, loadCells, Trips } from "./Samples";
import { scoreNames } from "./Scores";
import { budgetOf, count, figure, statusOf } from "./words";

const pollMs = 5000;
export const mostCompared = lineColours.length;

interface Run {
  job: Job;
  label: string;
  points: Point[];
  scoring?: Job;
  cells?: Cells;
}

async function loadRun(id: string): Promise<Run> {
  const [job, { points, samples }] = await Promise.all([get<Job>(jobPath(id)), getCurves(id)]);
  const last = samples.at(-1);
  const [scoring, cells] = await Promise.all([newestScoring(job.trained_model), last && loadCells(id, last.file)]);
  return { job, label: job.name, points: thin(points, chartPoints), scoring, cells };
}

/** Passes over deleted runs, and tells runs of one name apart by their ids. */
async function loadRuns(ids: string[]): Promise<Run[]> {
  const runs = (await Promise.allSettled(ids.map(loadRun))).flatMap((run) =>
    run.status === "fulfilled" ? [run.value] : [],
  );
  const isShared = ({ job }: Run) => runs.some((other) => other.job !== job && other.job.name === job.name);
  return runs.map((run) => (isShared(run) ? { ...run, label: `${run.label} (${run.job.id.slice(0, 4)})` } : run));
}

type Row = [title: string, cells: (string | number | undefined)[]];

/** The facts, the settings that differ, and the scores, which alone are numbers. */
function rowsOf(runs: Run[]): Row[] {
  const row = (title: string, cell: (run: Run) => Row[1][number]): Row => [title, runs.map(cell)];
  const keys = new Set(
    runs.flatMap(({ job }) => Object.keys(job.config)).filter((key) => !key.startsWith("max_train_")),
  );
  const settings = [...keys].map((key) => row(key, ({ job }) => job.config[key] ?? "default"));
  const scores = Object.entries(scoreNames).flatMap(([key, [name]]) => [
    row(`${name}, A → B`, ({ scoring }) => scoring?.result?.a2b?.[key]),
    row(`${name}, B → A`, ({ scoring }) => scoring?.result?.b2a?.[key]),
  ]);
  return [
    row("Status", ({ job }) => statusOf(job)),
    row("Budget", ({ job }) => budgetOf(job)),
    row("Steps", ({ job }) => count(job.step)),
    row("Health", ({ job }) => job.health?.state),
    row("Started from", ({ job }) => job.model),
    ...settings.filter(([, cells]) => new Set(cells).size > 1),
    ...scores,
  ].filter(([, cells]) => cells.some((cell) => cell !== undefined));
}

function Table({ runs }: { runs: Run[] }): VNode {
  return (
    <div class="scroller">
      <table>
        <thead>
          <tr>
            <td />
            {runs.map(({ job, label }, index) => (
              <th key={job.id}>
                <a class="key" style={{ "--colour": lineColours[index] }} href={linkTo("train", { job: job.id })}>
                  {label}
                </a>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rowsOf(runs).map(([title, cells]) => {
            const scores = cells.filter((cell) => typeof cell === "number");
            return (
              <tr key={title}>
                <th scope="row">{title}</th>
                {cells.map((cell, index) => (
                  <td key={index} class={scores.length > 1 && cell === Math.min(...scores) ? "best" : undefined}>
                    {typeof cell === "number" ? figure(cell) : (cell ?? "–")}
                  </td>
                ))}
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}

function Comparison({ runs }: { runs: Run[] }): VNode {
  const [act] = useAction();
  const line = ({ points }: Run, kind: string) => {
    const logged = points.filter((point) => `${kind}_a` in point);
    return {
      steps: logged.map(({ step }) => step),
      values: logged.map((point) => (point[`${kind}_a`] ?? 0) + (point[`${kind}_b`] ?? 0)),
    };
  };
  const csv = (
    <button type="button" class="link" onClick={() => act("Cannot download", () => download("jobs.csv"))}>
      Recent jobs as CSV
    </button>
  );
  return (
    <>
      <Card title="Settings and scores" aside={csv}>
        <Table runs={runs} />
        {runs.some(({ scoring }) => !scoring) && (
          <p class="hint">A run has scores once you take them on its own page.</p>
        )}
        {new Set(runs.map(({ job }) => job.dataset)).size > 1 && (
          <p class="hint">These runs use different data sets, so their scores may not compare.</p>
        )}
      </Card>
      <Card title="Newest samples">
        {runs.map(
          ({ job, label, cells }) => cells?.[0] && <Trips key={job.id} title={label} trips={cells[0]} shown={2} />,
        )}
      </Card>
      <Card title="Losses, both directions added" aside={<Legend names={runs.map(({ label }) => label)} />}>
        <div class="charts">
          {lossesOf(runs.map(({ points }) => points.at(-1))).map((loss) => (
            <Chart key={loss.kind} loss={loss} lines={runs.map((run) => line(run, loss.kind))} />
          ))}
        </div>
      </Card>
    </>
  );
}

/** `ids` is joined by commas. */
export function ComparePage({ ids }: { ids: string }): VNode {
  const [runs] = useLoaded(
    useCallback(() => loadRuns(ids.split(",").filter(Boolean).slice(0, mostCompared)), [ids]),
    pollMs,
  );
  return (
    <>
      <header class="title">
        <h1>Compare runs</h1>
        <p>Tick up to {mostCompared} in the list.</p>
      </header>
      {runs && runs.length > 0 && <Comparison runs={runs} />}
    </>
  );
}
