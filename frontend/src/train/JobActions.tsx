import type { VNode } from "preact";
import { linkTo } from "../navigation";
import { cancel, download, hasEnded, type Job, jobPath, remove, resume } from "./api";
import { useAction } from "./hooks";
import { secondsOf } from "./words";

/** Doubles a finished job's budget, in its own unit. */
function asMuchAgain(job: Job): object {
  const time = job.config.max_train_time;
  return time ? { config: { max_train_time: `${2 * secondsOf(time)}s` } } : { more_steps: job.step };
}

export function JobActions({ job, onResumed }: { job: Job; onResumed: () => void }): VNode {
  const [act, busy] = useAction();
  const button = (label: string, action: () => Promise<unknown>, kind = "") => (
    <button type="button" class={`button ${kind}`} disabled={busy} onClick={() => act(label, action)}>
      {label}
    </button>
  );
  const deleteJob = async () => {
    if (!confirm(`Delete “${job.name}” with all that it made?`)) return;
    await remove(jobPath(job.id));
    location.hash = linkTo("train");
  };
  const done = job.status === "succeeded";
  const training = job.kind === "train";
  return (
    <div class="actions">
      {job.trained_model && (
        <a class={`button ${done ? "primary" : ""}`} href={linkTo("translate", { model: job.trained_model })}>
          {done ? "Translate with it" : "Try it so far"}
        </a>
      )}
      {!hasEnded(job) &&
        !job.canceling &&
        button(training && job.step > 0 ? "Stop and save" : "Stop", () => cancel(job))}
      {hasEnded(job) && !done && button("Resume", () => resume(job).then(onResumed), "primary")}
      {done && training && button("Train as long again", () => resume(job, asMuchAgain(job)).then(onResumed))}
      {job.trained_model && button("Download model", () => download(jobPath(job.id, "/model")))}
      {done && button("Download results", () => download(jobPath(job.id, "/results")), training ? "" : "primary")}
      {hasEnded(job) && button("Delete", deleteJob, "danger")}
    </div>
  );
}
