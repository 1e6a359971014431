import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test, type TestContext } from "node:test";
import { promisify } from "node:util";
import type { BrowserContextOptions, Page } from "playwright-core";
import { Frost, launchChromium, meanDifference, repositoryPath } from "./harness";
import {
  choosePhoto,
  downloadBy,
  openPage,
  overflowsSideways,
  phone,
  photoPath,
  settledDrift,
  shown,
  within,
} from "./pages";

const settled = (page: Page) => page.locator("main.explorer[aria-busy=false] .inspector").waitFor();
const numbers = (page: Page) => page.getByRole("table", { name: "Patch" }).innerText();

await test("the mask explorer", async (suite) => {
  const [browser, frost] = await Promise.all([launchChromium(), Frost.start()]);
  suite.after(() => Promise.all([browser.close(), frost.stop()]));

  async function explore(t: TestContext, path = photoPath, options?: BrowserContextOptions): Promise<Page> {
    const page = await openPage(t, browser, `${frost.url}#masks`, options);
    await choosePhoto(page, path);
    await settled(page);
    return page;
  }

  await suite.test("it sends the photo nowhere, and shows every stage with the server stopped", async (t) => {
    const server = await Frost.start();
    t.after(() => server.stop());
    const page = await openPage(t, browser, "about:blank");
    const sent: unknown[] = [];
    page.on("request", (request) => request.method() === "GET" || sent.push(request.url()));
    page.on("websocket", (socket) => socket.on("framesent", (frame) => sent.push(frame)));
    await page.goto(`${server.url}#masks`);
    await choosePhoto(page);
    await settled(page);
    await server.stop();
    await page.getByText("Reconnecting").waitFor();
    await page.getByLabel("New photo").setInputFiles(repositoryPath("frontend/samples/horse.jpg"));
    await settled(page);
    const pictures = new Set<string>();
    const stages = await page.getByRole("group", { name: "Stage" }).getByRole("radio").all();
    for (const stage of stages.slice(0, -1)) {
      await stage.check();
      pictures.add((await shown(page, " map")).join());
    }
    assert.equal(pictures.size, 13);
    await stages.at(-1)?.check();
    assert.equal(await page.getByRole("group", { name: "Colour scale" }).count(), 3);
    assert.deepEqual(sent, []);
  });

  await suite.test("every parameter changes a mask, and the reset brings FROST's back", async (t) => {
    const page = await explore(t);
    await page.getByRole("radio", { name: "All three" }).check();
    const masks = async () => {
      await settled(page);
      return [...(await shown(page, "Fuzzy map")), ...(await shown(page, "Fuzzy-rough map"))];
    };
    const frosts = await masks();
    const sliders = await page.getByRole("complementary", { name: "Parameters" }).getByRole("slider").all();
    assert.equal(sliders.length, 13);
    for (const slider of sliders) {
      await slider.press("Home");
      assert.ok(meanDifference(await masks(), frosts) > 0);
      await page.getByRole("button", { name: "Reset" }).click();
    }
    assert.deepEqual(await masks(), frosts);
  });

  await suite.test("pointer and keyboard pick a patch, its ball and its numbers", async (t) => {
    const page = await explore(t);
    const figure = page.getByRole("application", { name: "Fuzzy" });
    const middle = await numbers(page);
    await figure.hover({ position: { x: 40, y: 40 } });
    const pointed = await numbers(page);
    assert.notEqual(pointed, middle);
    const bar = page.getByRole("group", { name: "Ranges of the fine balls" }).locator("[aria-current=true]");
    const [, ball, size, lower, upper] =
      /^Ball (\d+): (\d+) patches, L (\S+), U (\S+),/.exec((await bar.getAttribute("title")) ?? "") ?? [];
    assert.match(pointed, new RegExp(`Ball\\s+${ball ?? ""}\\s.*L\\s+${lower ?? ""}\\s.*U\\s+${upper ?? ""}\\s`, "s"));
    const veiled = ((await figure.locator(".veil").getAttribute("d")) ?? "").split("M").length - 1;
    assert.equal(veiled + Number(size), (384 / 8) * (256 / 8));
    await figure.press("ArrowDown");
    await figure.press("ArrowDown");
    assert.notEqual(await numbers(page), pointed);
  });

  await suite.test("its files are those of frost masks", async (t) => {
    const folder = await mkdtemp(join(tmpdir(), "frost-"));
    t.after(() => rm(folder, { recursive: true }));
    const path = repositoryPath("masks/testdata/before.png");
    await promisify(execFile)(repositoryPath("bin/frost"), ["masks", path, "-o", folder, "--fine-balls", "7"]);
    const page = await explore(t, path);
    await page.getByRole("slider", { name: "Fine balls" }).fill("7");
    await settled(page);
    for (const content of ["Binary", "Fuzzy", "Fuzzy-rough", "Balls"]) {
      const { name, file } = await downloadBy(page, `${content} .npz`);
      assert.ok(file.equals(await readFile(join(folder, name))), `${name} differs`);
    }
    await page.getByRole("radio", { name: "FROST's 286²" }).check();
    await settled(page);
    const { name, file } = await downloadBy(page, "Save as PNG");
    assert.deepEqual([name, file.readUInt32BE(16), file.readUInt32BE(20)], ["before_fuzzy.png", 286, 286]);
  });

  await suite.test("it names a format that the browser cannot open", async (t) => {
    const page = await explore(t);
    for (const [start, message] of [
      ["\0\0\0\x18ftypheic", "cannot open HEIC files"],
      ["II*\0", "cannot open TIFF"],
      ["\xff\xd8\xff", "this JPEG is damaged"],
      ["hello", "no image format"],
    ] as const) {
      await page
        .getByLabel("New photo")
        .setInputFiles({ name: "a.jpg", mimeType: "image/jpeg", buffer: Buffer.from(start, "latin1") });
      await page.getByRole("alert").getByText(message).waitFor();
    }
    await settled(page);
  });

  await suite.test("on a phone it goes on with the translated photo, and a tap picks a patch", async (t) => {
    const page = await openPage(t, browser, frost.url, phone);
    await choosePhoto(page);
    const drift = await settledDrift(page);
    await page.getByRole("link", { name: "Masks" }).tap();
    await settled(page);
    const middle = await numbers(page);
    const { x, y } = await within(page.getByRole("application", { name: "Fuzzy" }), 0.1, 0.5);
    await page.touchscreen.tap(x, y);
    assert.notEqual(await numbers(page), middle);
    assert.equal(await overflowsSideways(page), false);
    await page.getByRole("link", { name: "Translate" }).tap();
    assert.equal(await settledDrift(page), drift);
  });
});
