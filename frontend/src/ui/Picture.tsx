import type { CSSProperties, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

interface Props {
  source: ImageBitmap | ImageData;
  /** Without a label the picture is decoration. */
  label?: string;
  class?: string;
  style?: CSSProperties;
}

/** Shows decoded pixels. */
export function Picture({ source, label, ...look }: Props): VNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    const context = canvas.current?.getContext("2d");
    context?.clearRect(0, 0, source.width, source.height);
    if (source instanceof ImageData) context?.putImageData(source, 0, 0);
    else context?.drawImage(source, 0, 0);
  }, [source]);
  return (
    <canvas
      {...look}
      ref={canvas}
      width={source.width}
      height={source.height}
      role="img"
      aria-label={label}
      aria-hidden={!label}
    />
  );
}
