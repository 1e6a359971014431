import type { TargetedPointerEvent, VNode } from "preact";
import { useState } from "preact/hooks";
import "./compare.css";

interface Props {
  /** Width over height. */
  aspect: number;
  left: VNode;
  leftCaption: string;
  right: VNode;
  rightCaption: string;
}

/** How far each key moves the divider, in percent. */
const keySteps: Record<string, number> = {
  ArrowLeft: -2,
  ArrowDown: -2,
  ArrowRight: 2,
  ArrowUp: 2,
  PageDown: -10,
  PageUp: 10,
  Home: -100,
  End: 100,
};

/** Two pictures in one frame, split by a divider that follows the pointer and the arrow keys. */
export function Compare({ aspect, left, leftCaption, right, rightCaption }: Props): VNode {
  const [split, setSplit] = useState(50);
  const moveTo = (percent: number) => setSplit(Math.min(100, Math.max(0, percent)));
  const follow = ({ currentTarget: frame, pointerId, clientX }: TargetedPointerEvent<HTMLElement>) => {
    if (!frame.hasPointerCapture(pointerId)) return;
    const box = frame.getBoundingClientRect();
    moveTo((100 * (clientX - box.left)) / box.width);
  };
  const grab = (event: TargetedPointerEvent<HTMLElement>) => {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    follow(event);
  };
  const step = (event: KeyboardEvent) => {
    const distance = keySteps[event.key];
    if (distance === undefined) return;
    event.preventDefault();
    moveTo(split + distance);
  };
  return (
    <div
      class="compare"
      style={{ "--aspect": aspect, "--split": `${split}%` }}
      onPointerDown={grab}
      onPointerMove={follow}
    >
      <figure class="left">
        {left}
        <figcaption>{leftCaption}</figcaption>
      </figure>
      <figure class="right">
        {right}
        <figcaption>{rightCaption}</figcaption>
      </figure>
      <div
        class="divider"
        role="slider"
        tabIndex={0}
        aria-label="Divider"
        aria-valuenow={Math.round(split)}
        onKeyDown={step}
      >
        <svg viewBox="0 0 40 40" aria-hidden="true">
          <path d="M16 14l-6 6 6 6M24 14l6 6-6 6" />
        </svg>
      </div>
    </div>
  );
}
