import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type ImageFormat, translate } from "../api/http";
import { presentParts } from "../api/message";
import { Icon, IconButton } from "../ui/Icon";
import { describeFailure } from "../ui/Notice";
import { saveFile, stemOf } from "../ui/save";
import { type Choice, queryOf } from "./choice";
import type { Preview } from "./Previewer";

const extensions: Record<ImageFormat, string> = { png: "png", jpeg: "jpg" };

/** Browsers rename a file with other characters, and the command would then not find it. */
function fileName({ photo }: Choice, suffix: string, extension: string): string {
  return `${`${stemOf(photo.name)}-${suffix}`.replace(/[^\p{L}\p{N} _.-]+|^[ .-]+/gu, "_")}.${extension}`;
}

function strokeFiles({ steering: { parts } }: Preview) {
  return { edits: parts.edits, protect: parts.protect };
}

export function Download({ preview, onError }: { preview: Preview; onError: (text: string) => void }): VNode {
  const { choice, source } = preview;
  const [running, setRunning] = useState<AbortController>();
  const start = (format: ImageFormat) => {
    const stop = new AbortController();
    setRunning(stop);
    translate({ image: choice.photo.bytes, ...strokeFiles(preview) }, { ...queryOf(choice), format }, stop.signal)
      .then((file) => saveFile(fileName(choice, choice.route.to, extensions[format]), file))
      .catch((error: unknown) => stop.signal.aborted || onError(describeFailure(choice.photo.name, error)))
      .finally(() => setRunning(undefined));
  };
  return (
    <section class="download">
      <button class="button primary" type="button" disabled={!!running} onClick={() => start("png")}>
        <Icon name="download" />
        {running ? "Preparing…" : "Download PNG"}
      </button>
      <button class="button" type="button" onClick={() => (running ? running.abort() : start("jpeg"))}>
        {running ? "Stop" : "JPEG"}
      </button>
      <p class="hint">
        At the photo's own size, {source.size.width} × {source.size.height}.
      </p>
    </section>
  );
}

/** Quotes a word for a POSIX shell. */
function quoted(word: string): string {
  return /^[\w./,:+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The command that gives the download's pixels, and the files of strokes that it reads. */
export function Command({ preview }: { preview: Preview }): VNode {
  const { choice } = preview;
  const [copied, setCopied] = useState<string>();
  const files = presentParts(strokeFiles(preview)).map(([flag, data]) => ({
    flag,
    data,
    name: fileName(choice, flag, "png"),
  }));
  const flags = [
    ...Object.entries(queryOf(choice)).filter(([, value]) => value !== "a2b"),
    ...files.map(({ flag, name }) => [flag, name] as const),
    ["output", fileName(choice, choice.route.to, "png")] as const,
  ];
  const words = [
    `frost translate ${quoted(choice.photo.name.replace(/^-/, "./-"))}`,
    ...flags.map(([flag, value]) => `--${flag} ${quoted(value)}`),
  ];
  const command = words.join(" ");
  // Pages that are not on localhost or HTTPS have no clipboard; there the text can be selected.
  const copy = () => void navigator.clipboard.writeText(command).then(() => setCopied(command));
  return (
    <section class="command">
      <code aria-label="Command" role="textbox" aria-readonly="true" tabIndex={0}>
        {words.flatMap((word, index) => [index > 0 && " ", <span key={word}>{word}</span>])}
      </code>
      {isSecureContext && (
        <IconButton icon={copied === command ? "done" : "copy"} label="Copy the command" onClick={copy} />
      )}
      {files.length > 0 && (
        <p class="hint">
          Your strokes:{" "}
          {files.map(({ flag, name, data }) => (
            <button key={flag} class="link" type="button" onClick={() => saveFile(name, new Blob([data]))}>
              save {flag}
            </button>
          ))}
        </p>
      )}
    </section>
  );
}
