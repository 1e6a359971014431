// Times the Translate view in headless Chromium on loopback; docs/performance.md has the figures.
import type { Page } from "playwright-core";
import { Frost, launchChromium, repositoryPath } from "../test/harness";
import { installProbe, type Probe } from "./probe";
import { readFile } from "node:fs/promises";

const frameMs = 1000 / 60;
const repeats = 5;

function summary(times: number[]): string {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (share: number) => sorted[Math.ceil(share * sorted.length) - 1]?.toFixed(1) ?? "–";
  return `median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms, worst ${at(1)} ms, of ${times.length}`;
}

/** A sample drawn at another size, with grain so that it is as hard to decode as a camera's. */
async function photoOf(page: Page, width: number, height: number) {
  const sample = [...(await readFile(repositoryPath("frontend/samples/citrus.jpg")))];
  const text = await page.evaluate(
    async ({ sample, width, height }) => {
      const canvas = Object.assign(document.createElement("canvas"), { width, height });
      const context = canvas.getContext("2d");
      if (!context) throw new Error("no 2D context");
      context.drawImage(await createImageBitmap(new Blob([new Uint8Array(sample)])), 0, 0, width, height);
      const image = context.getImageData(0, 0, width, height);
      image.data.forEach((level, index) => (image.data[index] = index % 4 < 3 ? level + 12 * Math.random() : level));
      context.putImageData(image, 0, 0);
      return canvas.toDataURL("image/jpeg", 0.92);
    },
    { sample, width, height },
  );
  return { name: "photo.jpg", mimeType: "image/jpeg", buffer: Buffer.from(text.split(",")[1] ?? "", "base64") };
}

/** Runs an action, waits for the page to come to rest, and returns what the probe saw meanwhile. */
async function watch(page: Page, action: () => Promise<unknown>, restMs = 700): Promise<Probe> {
  await page.evaluate(() =>
    Object.assign(probe, { latencies: [], waiting: [], maskTimes: [], longTasks: [], mostInFlight: 0 }),
  );
  await action();
  await page.waitForFunction(() => probe.latencies.length > 0 && probe.waiting.length === 0, null, { polling: 200 });
  await page.waitForTimeout(restMs);
  return page.evaluate(() => probe);
}

/** Moves the lock's slider, or a brush in a circle, one step every so often. */
function drive(page: Page, control: "slider" | "brush", steps: number, everyMs: number): Promise<void> {
  return page.evaluate(
    async ({ control, steps, everyMs }) => {
      const slider = document.querySelector<HTMLInputElement>(".translate .panel [type=range]");
      const viewer = document.querySelector(".viewer");
      if (!slider || !viewer) throw new Error("no preview is shown");
      const { left, top, width, height } = viewer.getBoundingClientRect();
      for (let step = 0; step < steps; step++) {
        const [clientX, clientY] = [
          left + width * (0.5 + 0.3 * Math.cos(step / 12)),
          top + height * (0.5 + 0.3 * Math.sin(step / 9)),
        ];
        if (control === "slider") {
          slider.valueAsNumber = (1 + (step % 99)) / 100;
          slider.dispatchEvent(new Event("input", { bubbles: true }));
        } else {
          viewer.dispatchEvent(
            new PointerEvent("pointermove", { bubbles: true, pointerId: 1, buttons: 1, clientX, clientY }),
          );
        }
        await new Promise((resolve) => setTimeout(resolve, everyMs));
      }
    },
    { control, steps, everyMs },
  );
}

async function timeControl(page: Page, control: "slider" | "brush"): Promise<void> {
  const single = await watch(page, () => drive(page, control, 30, 70));
  console.log(`${control}, step by step: ${summary(single.latencies)}`);
  const drag = await watch(page, () => drive(page, control, 150, frameMs));
  console.log(`${control}, dragged: ${summary(drag.latencies)}`);
  console.log(`  at most ${drag.mostInFlight} request in flight, ${drag.longTasks.length} tasks over 50 ms`);
}

const [frost, browser] = await Promise.all([Frost.start(["--device", "cpu"]), launchChromium()]);
try {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  // The TypeScript loader wraps named functions in a call of this.
  await page.addInitScript("globalThis.__name = (named) => named");
  await page.addInitScript(installProbe);
  await page.goto(frost.url);
  const [photo, square] = [await photoOf(page, 1732, 1155), await photoOf(page, 286, 286)];
  const choose = (file: typeof photo) => page.locator(".translate [type=file]").first().setInputFiles(file);
  await page.waitForTimeout(1000);

  const firsts = [];
  for (let run = 0; run < repeats; run++) firsts.push(...(await watch(page, () => choose(photo), 1200)).latencies);
  console.log(`first preview of 2 megapixels: ${firsts.map((time) => time.toFixed(0)).join(", ")} ms, in order`);

  await timeControl(page, "slider");
  await page.getByRole("radio", { name: "Lock", exact: true }).check();
  await page.getByRole("application", { name: "Picture" }).hover({ position: { x: 100, y: 100 } });
  await page.mouse.down();
  await page.waitForTimeout(500);
  await timeControl(page, "brush");
  await page.mouse.up();

  await watch(page, () => choose(square));
  const masks = [];
  for (let run = 0; run < repeats; run++) {
    masks.push(...(await watch(page, () => page.getByRole("radio", { name: "Native" }).check(), 0)).maskTimes);
    await watch(page, () => page.getByRole("radio", { name: "As trained" }).check(), 0);
  }
  console.log(`a 286² mask in the worker, packed and coloured: ${summary(masks)}`);
} finally {
  await Promise.all([browser.close(), frost.stop()]);
}
