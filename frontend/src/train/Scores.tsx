import type { VNode } from "preact";
import { useCallback } from "preact/hooks";
import { hasEnded, type Job, newestScoring, type Scores, submit } from "./api";
import { Card } from "./Card";
import { useAction, useLoaded } from "./hooks";
import { directionsOf, figure } from "./words";

const pollMs = 1500;

export const scoreNames: Record<string, [name: string, meaning: string]> = {
  fd_dinov2: ["FD-DINOv2", "realism"],
  kid_dinov2: ["KID-DINOv2", "realism"],
  dinov2_struct_mean: ["DINOv2 structure", "faithfulness"],
  fid: ["FID", "realism"],
  kid: ["KID", "realism"],
  dino_struct_mean: ["DINO-Struct", "faithfulness"],
};

export function ScoreTable({ scoring, directions }: { scoring: Job; directions: string[] }): VNode {
  const columns: (Scores | undefined)[] = [scoring.result?.a2b, scoring.result?.b2a];
  const rows = Object.entries(scoreNames).filter(([key]) => columns.some((scores) => scores?.[key] !== undefined));
  return (
    <>
      <table>
        <thead>
          <tr>
            <th>Lower is better</th>
            {directions.map((direction, side) => (
              <th key={side}>{direction}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(([key, [name, meaning]]) => (
            <tr key={key}>
              <th scope="row">
                {name} <small>{meaning}</small>
              </th>
              {columns.map((scores, side) => (
                <td key={side}>{scores?.[key] === undefined ? "–" : figure(scores[key])}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {scoring.result?.missing?.map(({ reason }) => (
        <p key={reason} class="hint">
          {reason}
        </p>
      ))}
    </>
  );
}

function noteOn(scoring: Job | undefined, job: Job): string | undefined {
  if (!scoring)
    return "Scores compare translations of the test pictures with real ones. The first time, the server downloads the networks that judge.";
  if (scoring.status === "queued") return "Waiting for a free worker…";
  if (scoring.status === "running") return `${scoring.activity ?? "Scoring"}… ${Math.round(100 * scoring.fraction)}%`;
  if (scoring.status !== "succeeded") return scoring.error ?? "The scoring was stopped.";
  const current = job.finished_at && Date.parse(job.finished_at) <= Date.parse(scoring.created_at);
  return current ? undefined : "These are the scores of an earlier checkpoint.";
}

/** The newest scores of a training job's model, and the means to take them. */
export function ModelScores({ job }: { job: Job }): VNode {
  const model = job.trained_model;
  const [scoring, refresh] = useLoaded(
    useCallback(() => newestScoring(model), [model]),
    pollMs,
  );
  const [act, busy] = useAction();
  const note = noteOn(scoring, job);
  const button = (label: string, networks: string) => (
    <button
      type="button"
      class="button"
      disabled={busy || !model || (scoring && !hasEnded(scoring))}
      onClick={() =>
        act("Cannot score", () =>
          submit({ kind: "eval", name: job.name, dataset: job.dataset, model, config: { networks } }).then(refresh),
        )
      }
    >
      {label}
    </button>
  );
  return (
    <Card title="Scores">
      {scoring?.status === "succeeded" && <ScoreTable scoring={scoring} directions={directionsOf(job.config)} />}
      {note && <p class="hint">{note}</p>}
      <div class="actions">
        {button("Score", "dinov2")}
        {button("Score with FID too", "inception,dino,dinov2")}
      </div>
    </Card>
  );
}
