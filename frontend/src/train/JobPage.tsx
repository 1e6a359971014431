import type { VNode } from "preact";
import { useCallback } from "preact/hooks";
import { get } from "../api/http";
import { linkTo } from "../navigation";
import { type Dataset, type Job, type Point, submit } from "./api";
import { Card } from "./Card";
import { Chart, Legend } from "./Chart";
import { keysOf, lossesOf, thin } from "./curves";
import { DatasetSummary } from "./DatasetSummary";
import { useAction, useLoaded } from "./hooks";
import { JobActions } from "./JobActions";
import { Samples } from "./Samples";
import { ModelScores, ScoreTable } from "./Scores";
import { useLiveJob } from "./useLiveJob";
import { budgetOf, count, directionsOf, duration, kindNames, statusOf, when } from "./words";

export const chartPoints = 160;

function whereItStands(job: Job): string {
  const step = `Step ${count(job.step)}`;
  if (job.status === "queued") return "Waiting for a free worker";
  if (job.status === "running" && job.activity !== "training") return `${job.activity ?? "working"}…`;
  return job.kind === "train" ? step : statusOf(job);
}

function Verdict({ job }: { job: Job }): VNode | null {
  if (job.error) return <p class="verdict bad">{job.error}</p>;
  if (!job.health) return null;
  if (job.health.state !== "ok") return <p class="verdict poor">{job.health.message}</p>;
  return <p class="verdict good">No sign of trouble.</p>;
}

function Progress({ job }: { job: Job }): VNode {
  return (
    <section class={`card standing ${job.status}`} aria-label="Progress">
      <p class="readout">
        <strong>{whereItStands(job)}</strong>
        <span>{job.seconds_left ? `${duration(job.seconds_left)} left` : `${Math.floor(100 * job.fraction)}%`}</span>
      </p>
      <progress value={job.fraction} aria-label="Progress" />
      <div aria-live="polite">
        <Verdict job={job} />
      </div>
      {job.messages && (
        <details>
          <summary>Messages</summary>
          <ul class="lines">
            {job.messages.map((message, index) => (
              <li key={index}>{message}</li>
            ))}
          </ul>
        </details>
      )}
    </section>
  );
}

function Losses({ job, points }: { job: Job; points: Point[] }): VNode {
  const shown = thin(points, chartPoints);
  const line = (key: string) => ({
    steps: shown.map(({ step }) => step),
    values: shown.map((point) => point[key] ?? 0),
  });
  return (
    <Card title="Losses" aside={<Legend names={directionsOf(job.config)} />}>
      <div class="charts">
        {lossesOf([shown.at(-1)]).map((loss) => (
          <Chart key={loss.kind} loss={loss} lines={keysOf(loss).map(line)} />
        ))}
      </div>
    </Card>
  );
}

function Pictures({ job, dataset }: { job: Job; dataset: Dataset }): VNode {
  const [act, busy] = useAction();
  const translateAll = async (direction: string) => {
    const { name, trained_model: model } = job;
    const { id } = await submit({ kind: "translate", name, dataset: dataset.id, model, config: { direction } });
    location.hash = linkTo("train", { job: id });
  };
  return (
    <Card title="Pictures">
      <DatasetSummary dataset={dataset} />
      {job.trained_model && (
        <div class="actions">
          {Object.entries({ a2b: dataset.a, b2a: dataset.b }).map(([direction, { name }]) => (
            <button
              key={direction}
              type="button"
              class="button"
              disabled={busy}
              onClick={() => act("Cannot translate", () => translateAll(direction))}
            >
              Translate all of {name}
            </button>
          ))}
        </div>
      )}
    </Card>
  );
}

export function JobPage({ id }: { id: string }): VNode | null {
  const [{ job, points, samples, missing }, rejoin] = useLiveJob(id);
  const datasetId = job?.dataset;
  const [dataset] = useLoaded(
    useCallback(async () => (datasetId ? get<Dataset>(`datasets/${datasetId}`) : undefined), [datasetId]),
  );
  if (missing) return <p class="empty">This job has been deleted.</p>;
  if (!job) return null;
  const training = job.kind === "train";
  const facts = [
    job.config.model ? `${job.config.model} model` : kindNames[job.kind],
    job.model && `from ${job.model}`,
    budgetOf(job),
    when(job.created_at),
  ];
  return (
    <>
      <header class="title">
        <h1>{job.name}</h1>
        <span class={`state ${job.status}`}>{statusOf(job)}</span>
        <p>{facts.filter(Boolean).join(" · ")}</p>
      </header>
      <JobActions job={job} onResumed={rejoin} />
      <Progress job={job} />
      {training && <Samples job={job} samples={samples} dataset={dataset} />}
      {points.length > 1 && <Losses job={job} points={points} />}
      <div class="halves">
        {training && <ModelScores job={job} />}
        {job.kind === "eval" && job.result && (
          <Card title="Scores">
            <ScoreTable
              scoring={job}
              directions={directionsOf({ domain_a: dataset?.a.name ?? "A", domain_b: dataset?.b.name ?? "B" })}
            />
          </Card>
        )}
        {dataset && <Pictures job={job} dataset={dataset} />}
      </div>
    </>
  );
}
