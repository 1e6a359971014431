import { call, endpoint, get, type Problem, ProblemError } from "../api/http";
import { token } from "../api/token";
import { saveFile } from "../ui/save";

export type Kind = "train" | "translate" | "eval" | "study";
export type Status = "queued" | "running" | "succeeded" | "failed" | "canceled";
export type Config = Record<string, string>;
export type Scores = Record<string, number | undefined>;

export interface Job {
  id: string;
  kind: Kind;
  name: string;
  dataset: string;
  model?: string;
  config: Config;
  status: Status;
  canceling: boolean;
  step: number;
  steps: number;
  fraction: number;
  seconds_left?: number;
  activity?: string;
  health?: { state: string; message: string };
  messages?: string[];
  result: { a2b?: Scores; b2a?: Scores; missing?: { reason: string }[] } | null;
  error?: string;
  trained_model?: string;
  created_at: string;
  finished_at?: string;
}

export interface JobRequest {
  kind?: Kind;
  name?: string;
  dataset: string;
  model?: string;
  config: Config;
}

export interface Domain {
  name: string;
  train: number;
  test: number;
  held_out: boolean;
}

export interface Dataset {
  id: string;
  name: string;
  a: Domain;
  b: Domain;
  skipped: { name: string; reason: string }[];
  skipped_count: number;
}

export interface Sample {
  step: number;
  file: string;
}

/** The means of the log's numbers over the steps up to `step`. */
export type Point = Record<string, number> & { step: number };

export interface Curves {
  step: number;
  points: Point[];
  samples: Sample[];
}

export interface JobPage {
  jobs: Job[];
  next: string | null;
}

export const hasEnded = (job: Job): boolean => job.status !== "queued" && job.status !== "running";

async function post(path: string, body: object = {}): Promise<Job> {
  return (await (await call(endpoint(path), { method: "POST", body: JSON.stringify(body) })).json()) as Job;
}

export const submit = (request: JobRequest): Promise<Job> => post("jobs", request);
export const cancel = (job: Job): Promise<Job> => post(`jobs/${job.id}/cancel`);
export const resume = (job: Job, change?: object): Promise<Job> => post(`jobs/${job.id}/resume`, change);
export const remove = (path: string): Promise<Response> => call(endpoint(path), { method: "DELETE" });
export const jobPath = (id: string, rest = ""): string => `jobs/${encodeURIComponent(id)}${rest}`;

export async function listJobs(query: Record<string, string>): Promise<JobPage> {
  return (await (await call(endpoint("jobs", query))).json()) as JobPage;
}

export async function listDatasets(): Promise<Dataset[]> {
  const response = await call(endpoint("datasets", { limit: "200" }));
  return ((await response.json()) as { datasets: Dataset[] }).datasets;
}

export const getCurves = (id: string): Promise<Curves> => get(jobPath(id, "/curves"));

/** The newest job that scores a model. */
export async function newestScoring(model?: string): Promise<Job | undefined> {
  return model ? (await listJobs({ kind: "eval", model, limit: "1" })).jobs[0] : undefined;
}

/** Posts a body with XMLHttpRequest, since fetch does not tell how much has been sent. */
export function upload<T>(url: URL, body: FormData | Blob, onProgress?: (sent: number) => void): Promise<T> {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", url);
    request.responseType = "json";
    const bearer = token();
    if (bearer) request.setRequestHeader("Authorization", `Bearer ${bearer}`);
    request.upload.onprogress = (event) => onProgress?.(event.loaded / event.total);
    request.onerror = () => reject(new Error("the upload broke off; the server is down, busy or finds it too large"));
    request.onload = () => {
      const { status } = request;
      const problem = (request.response as Problem | null) ?? { status, detail: `the server answered ${status}` };
      if (status < 300) resolve(request.response as T);
      else reject(new ProblemError(problem));
    };
    request.send(body);
  });
}

/** Lets the browser stream a file to disk, unless that takes a token, which a link cannot carry. */
export async function download(path: string): Promise<void> {
  if (!token()) {
    Object.assign(document.createElement("a"), { href: endpoint(path).href, download: "" }).click();
    return;
  }
  const response = await call(endpoint(path));
  const name = /filename\*?=(?:utf-8'')?"?([^"]+)/.exec(response.headers.get("Content-Disposition") ?? "");
  saveFile(decodeURIComponent(name?.[1] ?? ""), await response.blob());
}
