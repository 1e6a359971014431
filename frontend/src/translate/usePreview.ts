import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import type { PreviewSocket, View } from "../api/socket";
import { inWorker } from "../masks/client";
import type { Choice } from "./choice";
import { type Listener, type Preview, Previewer } from "./Previewer";

interface Previewing {
  preview?: Preview;
  /** The share that is done of a pass that is taking a while. */
  progress?: number;
  /** The strokes to show. */
  strokes?: ImageData;
  cancel: () => void;
}

/**
 * Keeps a preview of the choice up to date, also across reconnections. The last preview stays until the next is
 * ready. Only the first `onError` is used.
 */
export function usePreview(
  socket: PreviewSocket | undefined,
  choice: Choice | undefined,
  view: View | undefined,
  onError: Listener["onError"],
): Previewing {
  const [preview, onPreview] = useState<Preview>();
  const [progress, onProgress] = useState<number>();
  const [unsent, onStrokes] = useState<ImageData>();
  const [previewer] = useState(() => new Previewer({ onPreview, onProgress, onStrokes, onError }));
  // A worker that fails is reported by the first preview.
  useEffect(() => void inWorker("rehearse").catch(() => undefined), []);
  // A plain effect would wait for the next paint.
  useLayoutEffect(() => {
    if (choice) previewer.pursue({ socket, choice, view });
  }, [previewer, socket, choice, view]);
  return { preview, progress, strokes: unsent ?? preview?.steering.strokes, cancel: () => previewer.cancel() };
}
