// Takes the README's picture, with the bundled model that suits the racehorse.
import { Frost, launchChromium, repositoryPath } from "../test/harness";
import { drag, settledDrift } from "../test/pages";

const [frost, browser] = await Promise.all([Frost.start(), launchChromium()]);
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, colorScheme: "dark" });
  await page.goto(frost.url);
  await page.getByRole("button", { name: "Racehorse" }).click();
  await page.getByLabel("Structure lock").fill("0.2");
  await drag(page.getByRole("application", { name: "Picture" }), [0.5, 0.8], [0.4, 0.8]);
  await settledDrift(page);
  await page.locator(".translate .strip label:last-child .translated").waitFor();
  await page.locator(".before .over").waitFor();
  await page.screenshot({ path: repositoryPath("docs/studio.jpg"), quality: 82, animations: "disabled" });
} finally {
  await Promise.all([browser.close(), frost.stop()]);
}
