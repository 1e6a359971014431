import moduleUrl from "../../generated/masks.wasm?url";
import "../../generated/wasm_exec.js";
import type { Bytes } from "../api/message";
import type { Brush, MapName, MaskMode, Params, Pixels, Point, Scale, ScaleName } from "./types";

export interface Layer {
  levels: Bytes;
  /** The same as a PNG. */
  file: Bytes;
}

interface Functions {
  load: (picture: Pixels) => undefined;
  wipe: () => undefined;
  line: (brush: Brush, radius: number, from: Point, to: Point) => undefined;
  pack: (mode: MaskMode) => Bytes;
  edited: (mode: MaskMode) => Float32Array;
  layers: () => { edits?: Layer; protect?: Layer };
  defaults: () => Params;
  shrink: (picture: Pixels, width: number, height: number) => Pixels;
  explore: (
    picture: Pixels,
    params: Params,
    squashed: boolean,
  ) => Record<ScaleName, Scale> & { maps: Record<MapName, Float32Array> };
  npz: (picture: Pixels, params: Params, content: MaskMode | "stats") => Bytes;
}

/** Go cannot throw, so each function returns its failure. */
export type Exports = Record<keyof Functions, (...values: unknown[]) => unknown>;

export function callGo<Name extends keyof Functions>(
  name: Name,
  ...values: Parameters<Functions[Name]>
): ReturnType<Functions[Name]> {
  const result = frostMasks[name](...values);
  if (result instanceof Error) throw result;
  return result as ReturnType<Functions[Name]>;
}

let compiled: WebAssembly.Module | undefined;
let running: Promise<void> | undefined;

/** Counts the module's starts. What it was given before the last one is lost. */
export let starts = 0;

async function start(): Promise<void> {
  compiled ??= await WebAssembly.compileStreaming(fetch(moduleUrl));
  const go = new Go();
  // The module ends only if it crashes. It is then started again without the server's help.
  void go.run(await WebAssembly.instantiate(compiled, go.importObject)).finally(() => (running = undefined));
  starts++;
}

export function moduleReady(): Promise<void> {
  return (running ??= start().catch((cause: unknown) => {
    running = undefined;
    throw new Error("the mask module did not load; is frost serve still running?", { cause });
  }));
}
