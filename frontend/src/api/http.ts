import { type Parts, presentParts } from "./message";
import { token } from "./token";

export type Direction = "a2b" | "b2a";
export type ImageFormat = "png" | "jpeg";

export interface Model {
  name: string;
  domain_a: string;
  domain_b: string;
  /** The short side that it was trained at. */
  scale: number;
  directions: Direction[];
  prompted: boolean;
  prompts?: Partial<Record<Direction, string>>;
}

export interface Server {
  models: Model[];
  maxUploadBytes: number;
  maxWorkingPixels: number;
}

/** What a preview, a download and the command line share, under the names that they all use. */
export type Settings = Partial<Record<"model" | "direction" | "size" | "prompt" | "seed" | "lock" | "detail", string>>;

/** An RFC 9457 problem object. */
export interface Problem {
  status: number;
  detail: string;
}

export class ProblemError extends Error {
  readonly status: number;

  constructor(problem: Problem) {
    super(problem.detail);
    this.status = problem.status;
  }
}

export function endpoint(path: string, query: Record<string, string> = {}): URL {
  const url = new URL(`api/v1/${path}`, document.baseURI);
  url.search = new URLSearchParams(query).toString();
  return url;
}

export async function call(url: URL, init: RequestInit = {}): Promise<Response> {
  const bearer = token();
  const headers = new Headers(init.headers);
  if (bearer) headers.set("Authorization", `Bearer ${bearer}`);
  const response = await fetch(url, { ...init, headers }).catch((cause: unknown) => {
    throw new Error("the server cannot be reached; is frost serve still running?", { cause });
  });
  if (response.ok) return response;
  if (response.headers.get("Content-Type") === "application/problem+json") {
    throw new ProblemError((await response.json()) as Problem);
  }
  throw new Error(`the server answered with status ${response.status}`);
}

export async function get<T>(path: string): Promise<T> {
  return (await (await call(endpoint(path))).json()) as T;
}

export async function describeServer(): Promise<Server> {
  const [{ limits }, { models }] = await Promise.all([
    get<{ limits: { upload_bytes: number; working_pixels: number } }>("health"),
    get<{ models: Model[] }>("models"),
  ]);
  return { models, maxUploadBytes: limits.upload_bytes, maxWorkingPixels: limits.working_pixels };
}

/** Translates the file named image, at its own size. */
export async function translate(files: Parts, query: Record<string, string>, signal: AbortSignal): Promise<Blob> {
  const body = new FormData();
  for (const [name, data] of presentParts(files)) body.set(name, new Blob([data]));
  return (await call(endpoint("translate", query), { method: "POST", body, signal })).blob();
}
