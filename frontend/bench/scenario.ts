import type { Probe } from "./probe";

/** Runs in the page: uses the Translate view, and returns the lines of a report. It can import nothing. */
export async function runScenario(sampleUrl: string): Promise<string[]> {
  const frameMs = 1000 / 60;
  const repeats = 4;
  const report: string[] = [];
  const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
  const summary = (times: number[]) => {
    const sorted = times.toSorted((a, b) => a - b);
    const at = (share: number) => sorted[Math.ceil(share * sorted.length) - 1]?.toFixed(0) ?? "–";
    return `median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms, worst ${at(1)} ms, of ${times.length}`;
  };
  const find = (selector: string, text = "") => {
    const all = [...document.querySelectorAll<HTMLInputElement>(`.translate ${selector}`)];
    const found = all.find(({ textContent }) => textContent.includes(text));
    if (!found) throw new Error(`the page has no ${selector} ${text}`);
    return found;
  };

  /** The sample at another size, with grain so that it is as hard to decode as a camera's. */
  async function photoOf(width: number, height: number): Promise<File> {
    const context = new OffscreenCanvas(width, height).getContext("2d");
    if (!context) throw new Error("no 2D context");
    const sample = Object.assign(new Image(), { src: sampleUrl });
    await sample.decode();
    context.drawImage(sample, 0, 0, width, height);
    const image = context.getImageData(0, 0, width, height);
    image.data.forEach((level, index) => (image.data[index] = index % 4 < 3 ? level + 12 * Math.random() : level));
    context.putImageData(image, 0, 0);
    return new File([await context.canvas.convertToBlob({ type: "image/jpeg", quality: 0.92 })], "photo.jpg");
  }

  function choose(photo: File): void {
    const transfer = new DataTransfer();
    transfer.items.add(photo);
    const field = Object.assign(find("[type=file]"), { files: transfer.files });
    for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
  }

  /** Runs an action, waits for the page to come to rest, and returns what the probe saw meanwhile. */
  async function watch(action: () => unknown, restMs: number): Promise<Probe> {
    Object.assign(probe, { latencies: [], waiting: [], maskTimes: [], longTasks: [] });
    await action();
    while (probe.latencies.length === 0 || probe.waiting.length > 0) await pause(100);
    await pause(restMs);
    return structuredClone(probe);
  }

  function point(type: string, step: number): void {
    const { left, top, width, height } = viewerBox;
    const [clientX, clientY] = [
      left + width * (0.5 + 0.3 * Math.cos(step / 12)),
      top + height * (0.5 + 0.3 * Math.sin(step / 9)),
    ];
    viewer.dispatchEvent(new PointerEvent(type, { bubbles: true, pointerId: 1, buttons: 1, clientX, clientY }));
  }

  function slide(step: number): void {
    slider.valueAsNumber = (1 + (step % 99)) / 100;
    slider.dispatchEvent(new Event("input", { bubbles: true }));
  }

  async function timeControl(name: string, move: (step: number) => void): Promise<void> {
    const steps = async (count: number, wait: () => Promise<unknown>) => {
      for (let step = 0; step < count; step++) {
        await wait();
        move(step);
      }
    };
    report.push(
      `${name}, step by step: ${summary((await watch(() => steps(30, () => pause(4 * frameMs)), 400)).latencies)}`,
    );
    // Browsers deliver the moves of a drag at the start of each animation frame.
    const drag = await watch(() => steps(150, () => new Promise(requestAnimationFrame)), 400);
    report.push(`${name}, dragged: ${summary(drag.latencies)}; ${drag.longTasks.length} tasks over 50 ms`);
  }

  const [photo, square] = [await photoOf(1732, 1155), await photoOf(286, 286)];
  await pause(1500);
  const firsts = [];
  for (let run = 0; run < repeats; run++) firsts.push(...(await watch(() => choose(photo), 1200)).latencies);
  report.push(`first preview of 2 megapixels: ${firsts.map((time) => time.toFixed(0)).join(", ")} ms, in order`);

  const [slider, viewer] = [find(".panel [type=range]"), find(".viewer")];
  const viewerBox = viewer.getBoundingClientRect();
  await timeControl("slider", slide);
  find("label", "Lock").click();
  await pause(100);
  point("pointerdown", 0);
  await pause(400);
  await timeControl("brush", (step) => point("pointermove", step));
  point("pointerup", 0);

  await watch(() => choose(square), 1000);
  const masks = [];
  for (let run = 0; run < 5 * repeats; run++) {
    masks.push(...(await watch(() => find("label", "Native").click(), 0)).maskTimes);
    await watch(() => find("label", "As trained").click(), 0);
  }
  return [...report, `a 286² mask, from asking the worker to having it packed: ${summary(masks)}`];
}
