import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import type { TestContext } from "node:test";
import type { Browser, BrowserContextOptions, Locator, Page } from "playwright-core";
import { repositoryPath, thumbnailOf } from "./harness";

export const photoPath = repositoryPath("frontend/samples/cup.jpg");

export const phone = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };

/** Opens a page that closes with the test, and fails it if a script throws. */
export async function openPage(
  t: TestContext,
  browser: Browser,
  url: string,
  options?: BrowserContextOptions,
): Promise<Page> {
  const page = await browser.newPage(options);
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

/** Waits until the page shows what its controls ask for. */
export function settledDrift(page: Page): Promise<string> {
  return page.locator("main[aria-busy=false]").getByLabel("Drift score").innerText();
}

export async function choosePhoto(page: Page, path = photoPath): Promise<void> {
  await page.getByRole("main").getByLabel("Choose a photo").setInputFiles(path);
}

export function shown(page: Page, name: string): Promise<number[]> {
  return thumbnailOf(page.getByRole("img", { name }));
}

export async function downloadBy(page: Page, button: string): Promise<{ name: string; file: Buffer }> {
  const click = page.getByRole("button", { name: button, exact: true }).click();
  const [download] = await Promise.all([page.waitForEvent("download"), click]);
  return { name: download.suggestedFilename(), file: await readFile(await download.path()) };
}

/** The page's position of a point that is given in fractions of an element. */
export async function within(element: Locator, x: number, y: number): Promise<{ x: number; y: number }> {
  const box = await element.boundingBox();
  assert.ok(box);
  return { x: box.x + x * box.width, y: box.y + y * box.height };
}

export async function drag(element: Locator, from: [number, number], to: [number, number], steps = 4): Promise<void> {
  const [start, end, { mouse }] = [await within(element, ...from), await within(element, ...to), element.page()];
  await mouse.move(start.x, start.y);
  await mouse.down();
  await mouse.move(end.x, end.y, { steps });
  await mouse.up();
}

export function overflowsSideways(page: Page): Promise<boolean> {
  return page.evaluate((width) => document.documentElement.scrollWidth > width, phone.viewport.width);
}
