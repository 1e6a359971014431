import type { VNode } from "preact";
import { endpoint, type Model } from "../api/http";
import { linkTo } from "../navigation";
import { stemOf } from "../ui/save";
import { type Job, upload } from "./api";
import { mostCompared } from "./ComparePage";
import { useAction } from "./hooks";
import { duration, kindNames, statusOf, when } from "./words";

interface Props {
  jobs: Job[];
  open?: string;
  /** The ids that are ticked, while runs are being compared. */
  compared?: string[];
  onOlder?: () => void;
  onModelsChanged: () => Promise<void>;
}

function Entry({ job }: { job: Job }): VNode {
  const left =
    job.status === "running" && job.seconds_left ? `${duration(job.seconds_left)} left` : when(job.created_at);
  return (
    <>
      <b>{job.name}</b>
      <span class={`state ${job.status}`}>{statusOf(job)}</span>
      <small>
        {kindNames[job.kind]} · {left}
      </small>
      {job.status === "running" && <progress value={job.fraction} aria-hidden />}
    </>
  );
}

function Tick({ job, compared }: { job: Job; compared: string[] }): VNode {
  const ticked = compared.includes(job.id);
  const toggled = ticked ? compared.filter((id) => id !== job.id) : [...compared, job.id];
  return (
    <label class="entry">
      <input
        type="checkbox"
        checked={ticked}
        disabled={toggled.length > mostCompared}
        onChange={() => location.replace(linkTo("train", { compare: toggled.join(",") }))}
      />
      <Entry job={job} />
    </label>
  );
}

function ModelUpload({ onModelsChanged }: Pick<Props, "onModelsChanged">): VNode {
  const [act, busy] = useAction();
  const send = async (file: File) => {
    const stem = stemOf(file.name).replace(/[^\p{L}\p{N}_.-]+/gu, "-");
    const name = prompt("Name of the model", stem.slice(0, 64));
    if (name === null) return;
    const model = await upload<Model>(endpoint("models", { name }), file);
    await onModelsChanged();
    location.hash = linkTo("translate", { model: model.name });
  };
  return (
    <label class="link">
      <input
        class="unseen"
        type="file"
        accept=".safetensors,.pth,.pkl"
        disabled={busy}
        onChange={({ currentTarget: input }) => {
          const file = input.files?.[0];
          if (file) act(file.name, () => send(file));
          input.value = "";
        }}
      />
      {busy ? "Uploading…" : "Upload a model"}
    </label>
  );
}

export function JobList({ jobs, open, compared, onOlder, onModelsChanged }: Props): VNode {
  const runs = jobs.filter((job) => job.kind === "train");
  const newestTwo = runs.slice(0, 2).map(({ id }) => id);
  return (
    <nav class="jobs" aria-label="Jobs">
      <div class="actions">
        <a class="button" href={linkTo("train")} aria-current={open || compared ? undefined : "page"}>
          + New model
        </a>
        {runs.length > 1 && (
          <a class="button" href={linkTo("train", { compare: newestTwo.join(",") })} aria-current={compared && "page"}>
            Compare
          </a>
        )}
      </div>
      <ul>
        {(compared ? runs : jobs).map((job) => (
          <li key={job.id}>
            {compared ? (
              <Tick job={job} compared={compared} />
            ) : (
              <a
                class="entry"
                href={linkTo("train", { job: job.id })}
                aria-current={job.id === open ? "page" : undefined}
              >
                <Entry job={job} />
              </a>
            )}
          </li>
        ))}
        {jobs.length === 0 && <li class="hint">Your runs will be listed here.</li>}
        {onOlder && (
          <li>
            <button type="button" class="link" onClick={onOlder}>
              Older jobs
            </button>
          </li>
        )}
      </ul>
      <ModelUpload onModelsChanged={onModelsChanged} />
    </nav>
  );
}
