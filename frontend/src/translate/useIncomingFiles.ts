import { useEffect, useState } from "preact/hooks";

/** Takes a file dropped or pasted anywhere on the page. Returns whether one is being dragged over it. */
export function useIncomingFiles(onFile: (file: File) => void, onNoFile: () => void): boolean {
  const [dragging, setDragging] = useState(false);
  useEffect(() => {
    const stop = new AbortController();
    const listen = <Type extends keyof WindowEventMap>(type: Type, handle: (event: WindowEventMap[Type]) => void) =>
      addEventListener(type, handle, { signal: stop.signal });
    const take = (data: DataTransfer | null) => {
      const file = data?.files[0];
      if (file) onFile(file);
      else onNoFile();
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
    listen("paste", (event) => take(event.clipboardData));
    return () => stop.abort();
  }, [onFile, onNoFile]);
  return dragging;
}
