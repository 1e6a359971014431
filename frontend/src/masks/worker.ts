import { defaults, explore, npz, open } from "./explore";
import { moduleReady } from "./module";
import { paintMask, rehearse, steer } from "./steer";

const tasks = { steer, rehearse, paintMask, open, explore, npz, defaults };

export type Tasks = typeof tasks;
export interface Request {
  id: number;
  task: keyof Tasks;
  input: unknown;
}
export type Reply = { id: number } & ({ result: unknown } | { error: string });

onmessage = async ({ data: { id, task, input } }: MessageEvent<Request>) => {
  try {
    await moduleReady();
    const run = tasks[task] as (input: unknown) => unknown; // inWorker has matched the two
    postMessage({ id, result: await run(input) } satisfies Reply);
  } catch (error) {
    postMessage({ id, error: error instanceof Error ? error.message : String(error) } satisfies Reply);
  }
};
