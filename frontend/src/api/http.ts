import { token } from "./token";

export type Direction = "a2b" | "b2a";
export type ImageFormat = "png" | "jpeg";

export interface Model {
  name: string;
  domain_a: string;
  domain_b: string;
  directions: Direction[];
}

export interface Server {
  models: Model[];
  maxUploadBytes: number;
}

/** The settings that a preview and a download share. */
export interface Settings {
  model: string;
  direction: Direction;
}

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
    get<{ limits: { upload_bytes: number } }>("health"),
    get<{ models: Model[] }>("models"),
  ]);
  return { models, maxUploadBytes: limits.upload_bytes };
}

/** Translates a photo at its own size. */
export async function translate(photo: Blob, settings: Settings, format: ImageFormat): Promise<Blob> {
  const body = new FormData();
  body.set("image", photo);
  return (await call(endpoint("translate", { ...settings, format }), { method: "POST", body })).blob();
}
