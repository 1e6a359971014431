import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { chromiumFlags, findChromium } from "../test/harness";

export type Send = <Result>(method: string, params: object, sessionId?: string) => Promise<Result>;

/**
 * Lends a bare DevTools connection to a headless Chromium. Playwright would have the browser copy every websocket
 * message to it, which takes longer than the frame that is being timed.
 */
export async function withChromium(work: (send: Send) => Promise<void>): Promise<void> {
  const profile = await mkdtemp(join(tmpdir(), "frost-"));
  const flags = [
    "--headless",
    "--no-sandbox",
    "--remote-debugging-pipe",
    "--disable-background-networking",
    "--disable-component-update",
  ];
  const browser = spawn(findChromium(), [...flags, ...chromiumFlags, `--user-data-dir=${profile}`], {
    stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
  });
  const [commands, replies] = browser.stdio.slice(3) as [Writable, Readable];
  let [lastId, unread] = [0, ""];
  replies.setEncoding("utf8").on("data", (text: string) => {
    const messages = (unread + text).split("\0");
    unread = messages.pop() ?? "";
    for (const message of messages.map((json) => JSON.parse(json) as { id?: number }))
      replies.emit(`reply ${message.id ?? 0}`, message);
  });
  try {
    await work(async <Result>(method: string, params: object, sessionId?: string) => {
      commands.write(`${JSON.stringify({ id: ++lastId, method, params, sessionId })}\0`);
      const [{ result, error }] = (await once(replies, `reply ${lastId}`)) as [{ result: Result; error?: object }];
      if (error) throw new Error(`${method}: ${JSON.stringify(error)}`);
      return result;
    });
  } finally {
    commands.end(`${JSON.stringify({ id: 0, method: "Browser.close" })}\0`);
    await once(browser, "exit");
    await rm(profile, { recursive: true, maxRetries: 5 });
  }
}
