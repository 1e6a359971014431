import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test, type TestContext } from "node:test";
import type { Page } from "playwright-core";
import { Frost, launchChromium, meanDifference } from "./harness";
import { choosePhoto, downloadBy, openPage as openAnyPage, photoPath, settledDrift, shown } from "./pages";

const photo = await readFile(photoPath);

await test("the Translate page", async (suite) => {
  const browser = await launchChromium();
  suite.after(() => browser.close());
  const frost = await Frost.start();
  suite.after(() => frost.stop());

  const openPage = (t: TestContext, url = frost.url) => openAnyPage(t, browser, url);

  async function openPhoto(t: TestContext, url?: string): Promise<Page> {
    const page = await openPage(t, url);
    await choosePhoto(page);
    await settledDrift(page);
    return page;
  }

  async function translateByApi(query: string): Promise<{ drift: string; file: Buffer }> {
    const response = await fetch(`${frost.url}api/v1/translate?${query}`, { method: "POST", body: photo });
    assert.equal(response.status, 200);
    const drift = Number(response.headers.get("Frost-Drift")).toFixed(4);
    return { drift, file: Buffer.from(await response.arrayBuffer()) };
  }

  await suite.test("an upload gets its translation, its mask and the server's own drift", async (t) => {
    const page = await openPhoto(t);
    assert.ok(meanDifference(await shown(page, "Your photo"), await shown(page, "Result")) > 0);
    assert.ok(Number(await settledDrift(page)) > 0);
    assert.equal(await settledDrift(page), (await translateByApi("mask-mode=fuzzy")).drift);
    for (const layer of ["Mask", "Drift"]) {
      await page.getByRole("radio", { name: layer }).check();
      assert.ok(new Set(await shown(page, layer)).size > 5, `the ${layer} picture is flat`);
    }
  });

  await suite.test("another mask mode changes the mask and the drift", async (t) => {
    const page = await openPhoto(t);
    await page.getByRole("radio", { name: "Mask" }).check();
    const fuzzy = { mask: await shown(page, "Mask"), drift: await settledDrift(page) };
    await page.getByRole("radio", { name: "Binary" }).check();
    assert.notEqual(await settledDrift(page), fuzzy.drift);
    assert.equal(await settledDrift(page), (await translateByApi("mask-mode=binary")).drift);
    // The worker colours the mask after the frame is shown.
    const deadline = AbortSignal.timeout(30_000);
    while (meanDifference(await shown(page, "Mask"), fuzzy.mask) <= 5) deadline.throwIfAborted();
  });

  await suite.test("the download is the chosen direction at the photo's own size", async (t) => {
    const page = await openPhoto(t);
    await page.getByRole("group", { name: "Model" }).getByRole("radio").nth(1).check();
    const want = await translateByApi("direction=b2a");
    assert.equal(await settledDrift(page), want.drift);
    const { name, file } = await downloadBy(page, "Download PNG");
    assert.match(name, /^cup-.+\.png$/);
    assert.deepEqual([file.readUInt32BE(16), file.readUInt32BE(20)], [600, 400]);
    assert.ok(file.equals(want.file));
  });

  await suite.test("a non-image gets a readable error, and the last photo stays in use", async (t) => {
    const page = await openPhoto(t);
    const notes = { name: "<b>notes.png", mimeType: "image/png", buffer: Buffer.from("not a picture") };
    await page.getByLabel("New photo").setInputFiles(notes);
    assert.match(await page.getByRole("alert").innerText(), /^<b>notes\.png: not a picture/);
    await page.getByRole("radio", { name: "Fuzzy-rough" }).check();
    assert.equal(await settledDrift(page), (await translateByApi("mask-mode=fuzzy_rough")).drift);
  });

  for (const way of ["drop", "paste"]) {
    await suite.test(`a photo arrives by ${way}`, async (t) => {
      const page = await openPage(t);
      await page.getByText("Choose a photo").waitFor();
      await page.getByText("Connected").waitFor();
      await page.evaluate(
        ({ way, bytes }) => {
          const data = new DataTransfer();
          data.items.add(new File([new Uint8Array(bytes)], "cup.jpg"));
          const init = { dataTransfer: data, clipboardData: data };
          dispatchEvent(way === "drop" ? new DragEvent(way, init) : new ClipboardEvent(way, init));
        },
        { way, bytes: [...photo] },
      );
      assert.equal(await settledDrift(page), (await translateByApi("")).drift);
    });
  }

  await suite.test("the divider follows the pointer and the keyboard", async (t) => {
    const page = await openPhoto(t);
    const divider = page.getByRole("slider", { name: "Divider" });
    const box = await page.getByRole("img", { name: "Your photo" }).boundingBox();
    assert.ok(box);
    await divider.hover();
    await page.mouse.down();
    await page.mouse.move(box.x + box.width / 4, box.y + box.height / 2);
    await page.mouse.up();
    assert.equal(await divider.getAttribute("aria-valuenow"), "25");
    await divider.press("ArrowRight");
    assert.equal(await divider.getAttribute("aria-valuenow"), "27");
  });

  await suite.test("a sample shows within 1.5 MB, all from the server", async (t) => {
    const page = await openPage(t, "about:blank");
    const sizes: Promise<{ responseBodySize: number }>[] = [];
    const urls: string[] = [];
    page.on("requestfinished", (request) => {
      urls.push(request.url());
      sizes.push(request.sizes());
    });
    await page.goto(frost.url);
    await page.locator(".translated").nth(5).waitFor();
    await page.getByRole("button", { name: "Mountains" }).click(); // the largest
    await settledDrift(page);
    assert.ok(urls.some((url) => url.endsWith(".wasm")));
    assert.ok(urls.every((url) => url.startsWith(frost.url)));
    const bytes = (await Promise.all(sizes)).reduce((sum, size) => sum + size.responseBodySize, 0);
    t.diagnostic(`first load: ${bytes} bytes`);
    assert.ok(bytes > 500_000 && bytes <= 1_500_000);
  });

  await suite.test("a page that gets no socket says so", async (t) => {
    const crowd = await openPage(t);
    const { limits } = (await (await fetch(`${frost.url}api/v1/health`)).json()) as { limits: { previews: number } };
    await crowd.evaluate(async (count) => {
      for (let opened = 0; opened < count; opened++) {
        const socket = new WebSocket("api/v1/preview");
        await new Promise((settle) => (socket.onopen = socket.onclose = settle));
      }
    }, limits.previews);
    const page = await openPage(t);
    await page.getByText("too many tabs").waitFor();
    await crowd.close();
    await page.getByText("Connected").waitFor();
  });

  await suite.test("a token opens the page, and a restarted server is rejoined", async (t) => {
    const flags = ["--token", "a+b/c="];
    let server = await Frost.start(flags);
    t.after(() => server.stop());
    const asking = await openPage(t, server.url);
    await asking.getByLabel("Token").fill("a+b/c=");
    await asking.getByRole("button", { name: "Unlock" }).click();
    await asking.getByText("Connected").waitFor();

    const page = await openPhoto(t, `${server.url}#token=${encodeURIComponent("a+b/c=")}`);
    assert.equal(page.url(), server.url);
    assert.equal(await server.stop(), 0);
    await page.getByText("Reconnecting").waitFor();
    await page.getByRole("radio", { name: "Binary" }).check();
    server = await Frost.start(flags, new URL(server.url).host);
    assert.equal(await settledDrift(page), (await translateByApi("mask-mode=binary")).drift);
  });
});
