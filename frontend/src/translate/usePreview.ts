import { useEffect, useState } from "preact/hooks";
import { Abandoned, type PreviewSocket } from "../api/socket";
import { type Choice, type Preview, Previewer } from "./Previewer";

/**
 * Keeps a preview of the choice up to date, also across reconnections. The last preview stays until the next is
 * ready. `onError` must keep its identity between renders.
 */
export function usePreview(
  socket: PreviewSocket | undefined,
  choice: Choice | undefined,
  onError: (error: unknown, failed: Choice, shown?: Choice) => void,
): Preview | undefined {
  const [previewer] = useState(() => new Previewer());
  const [preview, setPreview] = useState<Preview>();
  const shown = preview?.choice;
  useEffect(() => {
    if (!socket || !choice || choice === shown) return undefined;
    const stop = new AbortController();
    previewer.run(socket, choice, stop.signal).then(
      (result) => {
        if (!stop.signal.aborted) setPreview(result);
      },
      (error: unknown) => {
        if (!stop.signal.aborted && !(error instanceof Abandoned)) onError(error, choice, shown);
      },
    );
    return () => stop.abort();
  }, [previewer, socket, choice, shown, onError]);
  return preview;
}
