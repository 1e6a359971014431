import { useEffect, useState } from "preact/hooks";
import { isTyping } from "./keys";

/** While active, takes a file dropped or pasted anywhere on the page. Returns whether one is being dragged over it. */
export function useIncomingFiles(
  active: boolean,
  onFile: (file: File) => void,
  onError: (text: string) => void,
): boolean {
  const [dragging, setDragging] = useState(false);
  useEffect(() => {
    if (!active) return undefined;
    const stop = new AbortController();
    const listen = <Type extends keyof WindowEventMap>(type: Type, handle: (event: WindowEventMap[Type]) => void) =>
      addEventListener(type, handle, { signal: stop.signal });
    const take = (data: DataTransfer | null) => {
      const file = data?.files[0];
      if (file) onFile(file);
      else onError("That holds no file. Copy or drag the image itself.");
    };
    listen("dragover", (event) => {
      event.preventDefault();
      setDragging(true);
    });
    listen("dragleave", (event) => setDragging(event.relatedTarget !== null));
    listen("drop", (event) => {
      event.preventDefault();
      setDragging(false);
      take(event.dataTransfer);
    });
    listen("paste", (event) => {
      if (!isTyping(event)) take(event.clipboardData);
    });
    return () => stop.abort();
  }, [active, onFile, onError]);
  return dragging;
}
