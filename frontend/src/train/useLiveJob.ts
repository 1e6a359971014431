import { createParser, type EventSourceMessage } from "eventsource-parser";
import { useEffect, useState } from "preact/hooks";
import { call, endpoint, ProblemError } from "../api/http";
import { getCurves, hasEnded, type Job, jobPath, type Point, type Sample } from "./api";
import { thin } from "./curves";
import { pause } from "./hooks";

const keptPoints = 1000;
const rejoinDelayMs = 1000;

export interface LiveJob {
  job?: Job;
  points: Point[];
  samples: Sample[];
  missing?: boolean;
}

function withEvents(live: LiveJob, events: EventSourceMessage[]): LiveJob {
  const dataOf = <T>(name: string) =>
    events.filter(({ event }) => event === name).map(({ data }) => JSON.parse(data) as T);
  const points = live.points.concat(dataOf<Point>("step"));
  const samples = new Map([...live.samples, ...dataOf<Sample>("sample")].map((sample) => [sample.step, sample]));
  return {
    job: dataOf<Job>("job").at(-1) ?? live.job,
    points: points.length > 2 * keptPoints ? thin(points, keptPoints) : points,
    samples: [...samples.values()].sort((a, b) => a.step - b.step),
  };
}

/** Reads with fetch, because EventSource cannot send the token. Yields the events of each chunk together. */
async function* eventsOf(id: string, after: number, signal: AbortSignal): AsyncGenerator<EventSourceMessage[]> {
  const response = await call(endpoint(jobPath(id, "/events"), { after: String(after) }), { signal });
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  const events: EventSourceMessage[] = [];
  const parser = createParser({ onEvent: (event) => events.push(event) });
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
    parser.feed(chunk.value);
    yield events.splice(0);
  }
}

async function follow(id: string, show: (live: LiveJob) => void, signal: AbortSignal): Promise<void> {
  let live: LiveJob | undefined;
  while (!signal.aborted) {
    try {
      live ??= { points: (await getCurves(id)).points, samples: [] };
      for await (const events of eventsOf(id, live.points.at(-1)?.step ?? 0, signal)) {
        live = withEvents(live, events);
        if (live.job) show(live);
      }
      if (live.job && hasEnded(live.job)) return;
    } catch (error) {
      if (error instanceof ProblemError && error.status === 404) {
        show({ points: [], samples: [], missing: true });
        return;
      }
    }
    await pause(rejoinDelayMs);
  }
}

/** Follows a job until it ends. `rejoin` follows it again, as after it is resumed. */
export function useLiveJob(id: string): [LiveJob, () => void] {
  const [live, setLive] = useState<LiveJob>({ points: [], samples: [] });
  const [sitting, setSitting] = useState(0);
  useEffect(() => {
    const stop = new AbortController();
    void follow(id, setLive, stop.signal);
    return () => stop.abort();
  }, [id, sitting]);
  return [live, () => setSitting(sitting + 1)];
}
