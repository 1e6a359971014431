import type { ComputedMask, MaskReply, MaskRequest } from "./protocol";

/** The page's side of the WebAssembly worker that computes masks. */
export class MaskWorker {
  private worker?: Worker;
  private lastId = 0;
  private readonly waiting = new Map<number, (reply: MaskReply) => void>();

  /** Starts loading the module, so that it is ready by the time the pixels are. */
  start(): Worker {
    if (!this.worker) {
      this.worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
      this.worker.onmessage = ({ data }: MessageEvent<MaskReply>) => this.settle(data);
      this.worker.onerror = () => this.fail("its worker did not load");
    }
    return this.worker;
  }

  compute(request: Omit<MaskRequest, "id">): Promise<ComputedMask> {
    const id = ++this.lastId;
    this.start().postMessage({ ...request, id } satisfies MaskRequest);
    return new Promise((resolve, reject) => {
      this.waiting.set(id, (reply) => {
        if ("mask" in reply) resolve(reply.mask);
        else reject(new Error(`the mask could not be computed: ${reply.error}`));
      });
    });
  }

  private settle(reply: MaskReply): void {
    if ("error" in reply) {
      this.fail(reply.error);
      return;
    }
    this.waiting.get(reply.id)?.(reply);
    this.waiting.delete(reply.id);
  }

  /** Drops the worker, so that the next request gets a fresh one. */
  private fail(error: string): void {
    this.worker?.terminate();
    this.worker = undefined;
    for (const [id, settle] of this.waiting) settle({ id, error });
    this.waiting.clear();
  }
}
