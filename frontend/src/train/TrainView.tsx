import type { VNode } from "preact";
import { useCallback, useState } from "preact/hooks";
import type { Server } from "../api/http";
import { Notice } from "../ui/Notice";
import { type JobPage as Page, listJobs } from "./api";
import { ComparePage } from "./ComparePage";
import { Outcomes, useLoaded } from "./hooks";
import { JobList } from "./JobList";
import { JobPage } from "./JobPage";
import { NewModel } from "./NewModel";
import "./train.css";
import "./form.css";
import "./job.css";

const pollMs = 2000;

interface Props {
  server: Server;
  parameters: URLSearchParams;
  onModelsChanged: () => Promise<void>;
}

async function newestJobs(pages: number): Promise<Page> {
  let { jobs, next } = await listJobs({});
  for (let read = 1; read < pages && next; read++) {
    const page = await listJobs({ after: next });
    [jobs, next] = [[...jobs, ...page.jobs], page.next];
  }
  return { jobs, next };
}

export function TrainView({ server, parameters, onModelsChanged }: Props): VNode {
  const [pages, setPages] = useState(1);
  const [list, refresh] = useLoaded(
    useCallback(() => newestJobs(pages), [pages]),
    pollMs,
  );
  const [failure, setFailure] = useState<string>();
  const open = parameters.get("job") ?? undefined;
  const compared = parameters.get("compare") ?? undefined;
  const report = (text?: string) => {
    setFailure(text);
    refresh();
  };
  return (
    <Outcomes.Provider value={report}>
      {/* A folder that misses its target must not replace the page. */}
      <main class="train" onDragOver={(event) => event.preventDefault()} onDrop={(event) => event.preventDefault()}>
        <JobList
          jobs={list?.jobs ?? []}
          open={open}
          compared={compared?.split(",").filter(Boolean)}
          onOlder={list?.next ? () => setPages(pages + 1) : undefined}
          onModelsChanged={onModelsChanged}
        />
        <div class="sheet" key={open}>
          {open ? (
            <JobPage id={open} />
          ) : compared === undefined ? (
            <NewModel models={server.models} />
          ) : (
            <ComparePage ids={compared} />
          )}
        </div>
        {failure && <Notice text={failure} onDismiss={() => setFailure(undefined)} />}
      </main>
    </Outcomes.Provider>
  );
}
