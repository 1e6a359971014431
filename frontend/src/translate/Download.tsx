import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type ImageFormat, translate } from "../api/http";
import { describeFailure } from "../ui/Notice";
import type { Choice, Preview } from "./Previewer";

const extensions: Record<ImageFormat, string> = { png: "png", jpeg: "jpg" };

/** How long a file stays available to a browser that asks where to save it. */
const keepFileMs = 60_000;

async function download({ photo, route }: Choice, format: ImageFormat): Promise<void> {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await translate(new Blob([photo.bytes]), route.settings, format));
  link.download = `${photo.name.replace(/\.[^.]*$/, "")}-${route.to}.${extensions[format]}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), keepFileMs);
}

export function Download({ preview, onError }: { preview: Preview; onError: (text: string) => void }): VNode {
  const { choice, photoSize } = preview;
  const [busy, setBusy] = useState(false);
  const start = (format: ImageFormat) => {
    setBusy(true);
    download(choice, format)
      .catch((error: unknown) => onError(describeFailure(choice.photo.name, error)))
      .finally(() => setBusy(false));
  };
  return (
    <section class="download">
      <button class="button primary" type="button" disabled={busy} onClick={() => start("png")}>
        {busy ? "Preparing…" : "Download PNG"}
      </button>
      <button class="button" type="button" disabled={busy} onClick={() => start("jpeg")}>
        JPEG
      </button>
      <p class="hint">
        At the photo's own size, {photoSize.width} × {photoSize.height}.
      </p>
    </section>
  );
}
