import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { copyFile, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test, type TestContext } from "node:test";
import { promisify } from "node:util";
import type { BrowserContextOptions, Page } from "playwright-core";
import { decodeMessage, encodeMessage } from "../src/api/message";
import { Frost, launchChromium, meanDifference, repositoryPath } from "./harness";
import {
  choosePhoto,
  downloadBy,
  drag,
  openPage,
  overflowsSideways,
  phone,
  photoPath,
  settledDrift,
  shown,
  within,
} from "./pages";

const run = promisify(execFile);

const viewer = (page: Page) => page.getByRole("application", { name: "Picture" });
const radio = (page: Page, name: string) => page.getByRole("radio", { name, exact: true });
const headerOf = (message: string | Buffer) =>
  decodeMessage<{ id: number; type: string; view?: { left: number; width: number } }>(
    new Uint8Array(message as Buffer).buffer,
  ).header;

/** The pixels of a PNG in a square of 12 around a point. */
function patchOf(page: Page, file: Buffer, x: number, y: number): Promise<number[]> {
  return page.evaluate(
    async ({ text, x, y }) => {
      const picture = await createImageBitmap(
        new Blob([Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0))]),
      );
      const context = new OffscreenCanvas(12, 12).getContext("2d");
      context?.drawImage(picture, 6 - x, 6 - y);
      return [...(context?.getImageData(0, 0, 12, 12).data ?? [])];
    },
    { text: file.toString("base64"), x, y },
  );
}

await test("steering a translation", async (suite) => {
  const [browser, frost, folder] = await Promise.all([
    launchChromium(),
    Frost.start(),
    mkdtemp(join(tmpdir(), "frost-")),
  ]);
  suite.after(() => Promise.all([browser.close(), frost.stop(), rm(folder, { recursive: true })]));

  async function openPhoto(t: TestContext, options?: BrowserContextOptions, url = frost.url, path = photoPath) {
    const page = await openPage(t, browser, url, options);
    await choosePhoto(page, path);
    await settledDrift(page);
    return page;
  }

  await suite.test("the lock lowers drift, and then another mask changes the frame", async (t) => {
    const page = await openPhoto(t);
    const plain = { drift: Number(await settledDrift(page)), frame: await shown(page, "Result") };
    await page.getByLabel("Structure lock").press("End");
    assert.ok(Number(await settledDrift(page)) < plain.drift);
    const locked = await shown(page, "Result");
    assert.ok(meanDifference(locked, plain.frame) > 0);
    await radio(page, "Binary").check();
    await settledDrift(page);
    assert.ok(meanDifference(await shown(page, "Result"), locked) > 0);
  });

  await suite.test("strokes change the frame, and can be undone and redone", async (t) => {
    const page = await openPhoto(t);
    await page.getByLabel("Structure lock").fill("0.5");
    const plain = await settledDrift(page);
    for (const brush of ["Lock", "Free", "Protect"]) {
      await radio(page, brush).check();
      const frame = await shown(page, "Result");
      await drag(viewer(page), [0.2, 0.3], [0.8, 0.6]);
      const painted = await settledDrift(page);
      assert.ok(meanDifference(await shown(page, "Result"), frame) > 0, `${brush} changed nothing`);
      await page.getByRole("button", { name: "Undo" }).click();
      assert.equal(await settledDrift(page), plain);
      await page.keyboard.press("Control+Shift+Z");
      assert.equal(await settledDrift(page), painted);
      await page.getByRole("button", { name: "Clear strokes" }).click();
      assert.equal(await settledDrift(page), plain);
    }
  });

  await suite.test("the command shown gives the download's bytes, with protected pixels untouched", async (t) => {
    const path = join(folder, "it's $HOME.png");
    await run(repositoryPath("bin/frost"), ["translate", photoPath, "-o", join(folder, "start.png")]);
    await copyFile(join(folder, "start.png"), path);
    const page = await openPhoto(t, undefined, frost.url, path);
    await page.getByRole("group", { name: "Model" }).getByRole("radio").nth(1).check();
    await radio(page, "Fuzzy-rough").check();
    await page.getByLabel("Photo detail").fill("0.8");
    for (const [brush, y] of [
      ["Lock", 0.2],
      ["Free", 0.8],
      ["Protect", 0.4],
    ] as const) {
      await radio(page, brush).check();
      await drag(viewer(page), [0.1, y], [0.9, y]);
    }
    const drift = await settledDrift(page);
    for (const button of ["save edits", "save protect"]) {
      const { name, file } = await downloadBy(page, button);
      await writeFile(join(folder, name), file);
    }
    const download = await downloadBy(page, "Download PNG");
    const command = (await page.getByLabel("Command", { exact: true }).textContent()) ?? "";
    const env = { ...process.env, PATH: `${repositoryPath("bin")}:${process.env.PATH ?? ""}` };
    const { stdout } = await run("sh", ["-c", `${command} --json`], { cwd: folder, env });
    assert.ok(download.file.equals(await readFile(join(folder, download.name))));
    assert.equal((JSON.parse(stdout) as { images: [{ drift: number }] }).images[0].drift.toFixed(4), drift);
    const original = await readFile(path);
    assert.deepEqual(await patchOf(page, download.file, 300, 160), await patchOf(page, original, 300, 160));
    assert.notDeepEqual(await patchOf(page, download.file, 300, 320), await patchOf(page, original, 300, 320));
  });

  await suite.test("zooming in fetches that part at full resolution, and both sides pan together", async (t) => {
    const page = await openPhoto(t, undefined, frost.url, repositoryPath("frontend/samples/mountains.jpg"));
    const { x, y } = await within(viewer(page), 0.7, 0.6);
    await page.mouse.move(x, y);
    for (let notch = 0; notch < 4; notch++) await page.mouse.wheel(0, -200);
    const closeUps = page.locator(".viewer .over");
    const boxes = () =>
      closeUps.evaluateAll((all: HTMLCanvasElement[]) => all.map(({ width, style }) => ({ width, left: style.left })));
    await page.waitForFunction(
      () => (document.querySelector<HTMLCanvasElement>(".before .over")?.width ?? Infinity) < 500,
    );
    const [before, after] = await boxes();
    assert.deepEqual(before, after);
    const photo = page.getByRole("img", { name: "Your photo" });
    const start = await within(photo, 0, 0);
    await drag(viewer(page), [0.2, 0.2], [0.3, 0.2]);
    assert.ok((await within(photo, 0, 0)).x > start.x + 50);
    await page.keyboard.press("0");
    assert.deepEqual(await within(photo, 0, 0), await within(viewer(page), 0, 0));
  });

  await suite.test("a fast drag builds no queue", async (t) => {
    const page = await openPage(t, browser, "about:blank");
    const held: Buffer[] = [];
    let [holding, renders] = [false, 0];
    let release = (): void => undefined;
    await page.routeWebSocket(/preview/, (client) => {
      const server = client.connectToServer();
      client.onMessage((message) => {
        renders++;
        server.send(message);
      });
      server.onMessage((message) => (holding ? held.push(message as Buffer) : client.send(message)));
      release = () => held.splice(0).forEach((message) => client.send(message));
    });
    await page.goto(frost.url);
    await choosePhoto(page);
    await page.locator(".before .over").waitFor();
    [holding, renders] = [true, 0];
    for (let step = 1; step <= 30; step++) await page.getByLabel("Structure lock").press("ArrowRight");
    holding = false;
    const unanswered = renders;
    assert.equal(unanswered, 1);
    release();
    await settledDrift(page);
    assert.match(await page.getByLabel("Command", { exact: true }).innerText(), /--lock 0\.3\s/);
    assert.ok(renders <= 3);
  });

  await suite.test("a slow model shows its progress and can be cancelled", async (t) => {
    const page = await openPage(t, browser, "about:blank");
    let slow = false;
    let onCancel = (): void => undefined;
    await page.routeWebSocket(/preview/, (client) => {
      const server = client.connectToServer();
      client.onMessage((message) => {
        const { id, type } = headerOf(message);
        if (type === "cancel") onCancel();
        if (slow && type === "render") client.send(Buffer.from(encodeMessage({ id, type: "progress", done: 0.4 }, {})));
        else server.send(message);
      });
    });
    await page.goto(frost.url);
    await choosePhoto(page);
    const drift = await settledDrift(page);
    slow = true;
    const models = page.getByRole("group", { name: "Model" }).getByRole("radio");
    await models.nth(1).check();
    await page.locator("progress[value='0.4']").waitFor();
    slow = false;
    await Promise.all([
      new Promise<void>((resolve) => (onCancel = resolve)),
      page.getByRole("button", { name: "Cancel" }).click(),
    ]);
    assert.equal(await settledDrift(page), drift);
    assert.ok(await models.first().isChecked());
    assert.equal(await page.getByRole("progressbar").count(), 0);
  });

  await suite.test("strokes from before and during a lost connection outlive it", async (t) => {
    let server = await Frost.start();
    t.after(() => server.stop());
    const [page, steady] = [await openPhoto(t, undefined, server.url), await openPhoto(t)];
    for (const each of [page, steady]) {
      await radio(each, "Protect").check();
      await drag(viewer(each), [0.1, 0.3], [0.9, 0.3]);
      await settledDrift(each);
    }
    await server.stop();
    await page.getByText("Reconnecting").waitFor();
    for (const each of [page, steady]) await drag(viewer(each), [0.1, 0.7], [0.9, 0.7]);
    server = await Frost.start([], new URL(server.url).host);
    assert.equal(await settledDrift(page), await settledDrift(steady));
    assert.deepEqual(await shown(page, "Strokes"), await shown(steady, "Strokes"));
  });

  await suite.test("the keyboard alone paints", async (t) => {
    const page = await openPhoto(t);
    await page.keyboard.press("p");
    for (const key of ["ArrowUp", "Shift+ArrowRight", "Space"]) await viewer(page).press(key);
    await page.getByRole("button", { name: "save protect" }).waitFor();
  });

  await suite.test("on a phone one finger paints and two zoom", async (t) => {
    const page = await openPhoto(t, { ...phone, colorScheme: "dark" });
    assert.equal(await overflowsSideways(page), false);
    await radio(page, "Protect").tap();
    const session = await page.context().newCDPSession(page);
    const touch = async (type: "touchStart" | "touchMove" | "touchEnd", ...places: number[]) => {
      const touchPoints = await Promise.all(
        places.map(async (x, id) => ({ id, ...(await within(viewer(page), x, 0.25)) })),
      );
      await session.send("Input.dispatchTouchEvent", { type, touchPoints });
    };
    await touch("touchStart", 0.4);
    await touch("touchStart", 0.4, 0.6);
    await touch("touchMove", 0.2, 0.8);
    await touch("touchEnd");
    assert.ok(
      ((await page.getByRole("img", { name: "Your photo" }).boundingBox())?.width ?? 0) > 2 * phone.viewport.width,
    );
    assert.ok(await page.getByRole("button", { name: "Undo" }).isDisabled());
    await touch("touchStart", 0.2);
    await touch("touchMove", 0.8);
    await touch("touchEnd");
    await page.getByRole("button", { name: "save protect" }).waitFor();
  });

  await suite.test("a link chooses a prompted model, whose prompt and seed reach it", async (t) => {
    const model = join(folder, "dreamer");
    await run("go", ["run", "./model/turbo/seeded/write", "--tiny", model], {
      cwd: repositoryPath(""),
      env: { ...process.env, CGO_ENABLED: "0" },
    });
    const server = await Frost.start(["-m", repositoryPath("model/cyclegan/testdata/resnet.pth"), "-m", model]);
    t.after(() => server.stop());
    const page = await openPhoto(t, undefined, `${server.url}#translate?model=dreamer`);
    for (const [field, text] of [
      ["Prompt", "a winter night"],
      ["Seed", "7"],
    ] as const) {
      const frame = await shown(page, "Result");
      await page.getByLabel(field).fill(text);
      await page.getByLabel(field).press("Enter");
      await settledDrift(page);
      assert.ok(meanDifference(await shown(page, "Result"), frame) > 0, `the ${field} changed nothing`);
    }
    assert.match(
      (await page.getByLabel("Command", { exact: true }).textContent()) ?? "",
      /dreamer --prompt 'a winter night' --seed 7/,
    );
  });
});
