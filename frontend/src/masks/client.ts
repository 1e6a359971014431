// The page's side of the WebAssembly worker that computes masks.
import type { Reply, Tasks } from "./worker";

let worker: Worker | undefined;
let lastId = 0;
const waiting = new Map<number, (reply: Reply) => void>();

function settle(reply: Reply): void {
  waiting.get(reply.id)?.(reply);
  waiting.delete(reply.id);
}

function start(): Worker {
  const started = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  started.onmessage = ({ data }: MessageEvent<Reply>) => settle(data);
  started.onerror = () => {
    worker = undefined;
    for (const id of waiting.keys()) settle({ id, error: "the mask worker did not load; reload the page" });
  };
  return started;
}

export function inWorker<Task extends keyof Tasks>(
  task: Task,
  ...[input]: Parameters<Tasks[Task]>
): Promise<Awaited<ReturnType<Tasks[Task]>>> {
  const id = ++lastId;
  (worker ??= start()).postMessage({ id, task, input });
  return new Promise((resolve, reject) => {
    waiting.set(id, (reply) => {
      if ("error" in reply) reject(new Error(reply.error));
      else resolve(reply.result as Awaited<ReturnType<Tasks[Task]>>);
    });
  });
}
