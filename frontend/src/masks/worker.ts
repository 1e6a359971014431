import moduleUrl from "../../generated/masks.wasm?url";
import "../../generated/wasm_exec.js";
import type { ComputedMask, MaskReply, MaskRequest } from "./protocol";

async function startModule(): Promise<void> {
  const go = new Go();
  const { instance } = await WebAssembly.instantiateStreaming(fetch(moduleUrl), go.importObject);
  void go.run(instance);
}

const started = startModule();

async function compute({ pixels, width, height, mode }: MaskRequest): Promise<ComputedMask> {
  await started;
  const result = frostMasks.compute(pixels, width, height, mode);
  if (result instanceof Error) throw result;
  return { values: new Float32Array(result.values.buffer), packed: result.packed };
}

onmessage = async ({ data: request }: MessageEvent<MaskRequest>) => {
  const { id } = request;
  try {
    const mask = await compute(request);
    postMessage({ id, mask } satisfies MaskReply, { transfer: [mask.values.buffer, mask.packed.buffer] });
  } catch (error) {
    postMessage({ id, error: String(error) } satisfies MaskReply);
  }
};
