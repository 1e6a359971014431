import assert from "node:assert/strict";
import { copyFile, mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import type { Locator } from "playwright-core";
import { thin } from "../src/train/curves";
import { Frost, launchChromium, repositoryPath } from "./harness";
import { choosePhoto, downloadBy, photoPath, settledDrift } from "./pages";

const markup = `<img src=x onerror="alert(1)">`;
const token = "a-token";

async function writeFolder(path: string, samples: string[]): Promise<string> {
  await mkdir(path);
  for (const name of samples) await copyFile(repositoryPath(`frontend/samples/${name}.jpg`), join(path, `${name}.JPG`));
  return path;
}

/** Drags a folder from the desktop, which only the browser's own protocol can do. */
async function drop(target: Locator, folder: string): Promise<void> {
  const box = await target.boundingBox();
  assert.ok(box);
  const session = await target.page().context().newCDPSession(target.page());
  const data = { items: [], files: [folder], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    await session.send("Input.dispatchDragEvent", { type, x: box.x + box.width / 2, y: box.y + box.height / 2, data });
  }
}

await test("thinning keeps the mean of every stretch", () => {
  const points = Array.from({ length: 8 }, (_, index) => ({ step: index + 1, loss: index }));
  const halves = [
    { step: 4, loss: 1.5 },
    { step: 8, loss: 5.5 },
  ];
  assert.deepEqual(thin(points, 2), halves);
  assert.deepEqual(thin([...thin(points.slice(0, 6), 3), ...points.slice(6)], 2), halves);
});

// With a token, since neither an image nor a link nor an EventSource can send one.
await test("the Train view", async (suite) => {
  const root = await mkdtemp(join(tmpdir(), "frost-pictures-"));
  suite.after(() => rm(root, { recursive: true }));
  const fruit = await writeFolder(join(root, "fruit"), ["apple", "citrus"]);
  const things = await writeFolder(join(root, "things"), ["cup", "citrus"]);
  await writeFile(join(fruit, "notes.txt"), "not sent");
  await writeFile(join(fruit, "<i>broken.png"), "not a picture");

  const browser = await launchChromium();
  suite.after(() => browser.close());
  const frost = await Frost.start(["--token", token, "--nice", "0", "--threads", "1"]);
  suite.after(() => frost.stop());
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => void (dialog.type() === "alert" ? faults.push("an alert") : dialog.accept("uploaded")));
  suite.afterEach(() => assert.deepEqual(faults, []));
  await page.goto(`${frost.url}#token=${token}`);

  const press = (name: string) => page.getByRole("button", { name, exact: true }).click();
  const follow = (name: string | RegExp) => page.getByRole("link", { name }).first().click();
  const shows = (status: string) => page.locator(".title").getByText(status, { exact: true }).waitFor();

  await suite.test("two folders become a model", async () => {
    await follow("Train");
    await drop(page.getByLabel("First look", { exact: true }), fruit);
    await page.getByLabel("Second look", { exact: true }).setInputFiles(things);
    await page.getByText("3 pictures, leaving out 1 other file").waitFor();
    await page.getByLabel("Name of the second look").fill(markup);
    await page.getByText("More settings").click();
    await page.getByLabel("Minutes").fill("0.05");
    await press("Start training");
    await shows("Done");
    assert.equal(await page.getByRole("heading", { level: 1 }).innerText(), `fruit2${markup}`);
    await page.getByRole("img", { name: `fruit → ${markup}, translation 1` }).waitFor();
    await page.getByText("No sign of trouble").waitFor();
    await page.getByText("1 file left out").click();
    await page.getByText("trainA/<i>broken.png: not a picture that frost reads").waitFor();
  });

  await suite.test("it trains on, and the slider goes back in time", async () => {
    await press("Train as long again");
    await page.getByText("6 s").first().waitFor();
    await shows("Done");
    await page.getByRole("img", { name: "Realism over the steps" }).locator("canvas").waitFor();
    const slider = page.getByRole("slider", { name: "Time in training" });
    const newest = await slider.getAttribute("aria-valuetext");
    await slider.press("Home");
    await page.locator(`[type=range]:not([aria-valuetext="${newest}"])`).waitFor();
  });

  await suite.test("the new model translates, as it does over the API", async () => {
    await follow("Translate with it");
    const model = new URLSearchParams(page.url().split("?")[1]).get("model");
    await choosePhoto(page);
    const drift = await settledDrift(page);
    const request = { method: "POST", body: await readFile(photoPath), headers: { Authorization: `Bearer ${token}` } };
    const drifts = [];
    for (const query of [`model=${model}`, ""]) {
      drifts.push(
        Number((await fetch(`${frost.url}api/v1/translate?${query}`, request)).headers.get("Frost-Drift")).toFixed(4),
      );
    }
    assert.equal(drift, drifts[0]);
    assert.notEqual(drift, drifts[1]);
  });

  await suite.test("a second run is stopped, compared and deleted", async () => {
    await follow("Train");
    await page.getByLabel("Data set").selectOption({ index: 1 });
    await page.getByText("More settings").click();
    await page.getByLabel("Name of the run").fill("masked");
    await page.getByLabel("Masks that guard structure").selectOption("binary");
    await press("Start training");
    await page
      .getByText(/min left/)
      .first()
      .waitFor();
    await press("Stop and save");
    await shows("Stopped");
    await follow("Compare");
    await page.getByRole("row", { name: "granular_mode binary default" }).waitFor();
    await follow("masked");
    await press("Delete");
    await page.getByRole("link", { name: /masked/ }).waitFor({ state: "detached" });
  });

  await suite.test("the model goes down and up again, and translates its data set", async () => {
    await follow(/^fruit2/);
    const { name, file } = await downloadBy(page, "Download model");
    assert.match(name, /^fruit2-img-src-x-onerror-alert-1-\w{8}\.safetensors$/);
    await press("Translate all of fruit");
    await page.getByText("Translation · from").waitFor();
    assert.match((await downloadBy(page, "Download results")).file.toString("latin1"), /translated\/t\w+A\/apple\.png/);
    await page.getByLabel("Upload a model").setInputFiles({ name, mimeType: "application/octet-stream", buffer: file });
    await page.waitForURL(/#translate\?model=uploaded$/);
  });
});
