// Times the Translate view in headless Chromium on loopback; docs/performance.md has the figures.
import { readFile } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";
import { Frost, repositoryPath } from "../test/harness";
import { withChromium } from "./browser";
import { installProbe } from "./probe";
import { runScenario } from "./scenario";

interface Evaluation {
  result: { value?: string[]; description?: string };
}

const sample = `data:image/jpeg;base64,${await readFile(repositoryPath("frontend/samples/citrus.jpg"), "base64")}`;
// The TypeScript loader wraps named functions in a call of __name.
const prelude = `globalThis.__name = (named) => named; (${installProbe.toString()})()`;
const loadMs = 1000;

const frost = await Frost.start(["--device", "cpu"]);
try {
  await withChromium(async (send) => {
    const target = await send<object>("Target.createTarget", { url: "about:blank" });
    const { sessionId } = await send<{ sessionId: string }>("Target.attachToTarget", { ...target, flatten: true });
    const screen = { width: 1440, height: 900, deviceScaleFactor: 1, mobile: false };
    await send("Emulation.setDeviceMetricsOverride", screen, sessionId);
    await send("Page.navigate", { url: frost.url }, sessionId);
    await setTimeout(loadMs);
    const expression = `${prelude}; (${runScenario.toString()})(${JSON.stringify(sample)})`;
    const { result } = await send<Evaluation>(
      "Runtime.evaluate",
      { expression, awaitPromise: true, returnByValue: true },
      sessionId,
    );
    if (!Array.isArray(result.value)) throw new Error(result.description);
    console.log(result.value.join("\n"));
  });
} finally {
  await frost.stop();
}
