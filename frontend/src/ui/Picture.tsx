import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

/** Shows decoded pixels. Without a label the picture is decoration. */
export function Picture({ source, label }: { source: ImageBitmap | ImageData; label?: string }): VNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    const context = canvas.current?.getContext("2d");
    context?.clearRect(0, 0, source.width, source.height);
    if (source instanceof ImageData) context?.putImageData(source, 0, 0);
    else context?.drawImage(source, 0, 0);
  }, [source]);
  return (
    <canvas
      ref={canvas}
      width={source.width}
      height={source.height}
      role="img"
      aria-label={label}
      aria-hidden={!label}
    />
  );
}
