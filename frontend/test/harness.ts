import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { type Browser, chromium, type Locator } from "playwright-core";

export function repositoryPath(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

/** A running `frost serve` on loopback. Set FROST_TEST_MODEL to test with another model than the bundled one. */
export class Frost {
  static async start(flags: string[] = [], address = "127.0.0.1:0"): Promise<Frost> {
    const model = process.env.FROST_TEST_MODEL;
    const args = ["serve", "--json", "--addr", address, ...flags, ...(model ? ["-m", model] : [])];
    const home = mkdtempSync(join(tmpdir(), "frost-"));
    const env = { ...process.env, FROST_HOME: home, HF_HOME: home, HF_HUB_OFFLINE: "1", XDG_CACHE_HOME: home };
    const child = spawn(repositoryPath("bin/frost"), args, { env, stdio: ["ignore", "pipe", "pipe"] });
    createInterface(child.stderr).on("line", (line) => line.includes('"level":"INFO"') || console.error(line));
    child.once("exit", () => rmSync(home, { recursive: true, force: true }));
    await once(child, "spawn");
    for await (const line of createInterface(child.stdout)) {
      return new Frost(child, (JSON.parse(line) as { url: string }).url);
    }
    throw new Error("frost serve ended without printing its address");
  }

  private constructor(
    private readonly child: ChildProcess,
    readonly url: string,
  ) {}

  /** Asks for a clean stop and returns the exit status. */
  async stop(): Promise<number | null> {
    if (this.child.kill("SIGTERM")) await once(this.child, "exit");
    return this.child.exitCode;
  }
}

export const chromiumFlags = ["--disable-gpu", "--disable-quic"];

export function findChromium(): string {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const executablePath = ["chromium", "chromium-browser", "google-chrome"]
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find((path) => existsSync(path));
  if (!executablePath) throw new Error("the browser test needs chromium on PATH");
  return executablePath;
}

export function launchChromium(): Promise<Browser> {
  return chromium.launch({ executablePath: findChromium(), args: chromiumFlags });
}

/** A canvas's red, green and blue values, shrunk to 32 x 32. */
export function thumbnailOf(canvas: Locator): Promise<number[]> {
  return canvas.evaluate((source: HTMLCanvasElement) => {
    const context = new OffscreenCanvas(32, 32).getContext("2d");
    if (!context) throw new Error("no 2D context");
    context.imageSmoothingQuality = "high";
    context.drawImage(source, 0, 0, 32, 32);
    return [...context.getImageData(0, 0, 32, 32).data].filter((_, index) => index % 4 < 3);
  });
}

export function meanDifference(a: number[], b: number[]): number {
  return a.reduce((sum, value, index) => sum + Math.abs(value - (b[index] ?? NaN)), 0) / a.length;
}
