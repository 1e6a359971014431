import type { VNode } from "preact";
import { useId } from "preact/hooks";

interface Props {
  label: string;
  value: number;
  min?: number;
  max?: number;
  step?: number;
  /** How the value reads; by default as a percentage. */
  text?: string;
  onChange: (value: number) => void;
}

export function Slider({ label, value, min = 0, max = 1, step = 0.01, text, onChange }: Props): VNode {
  const id = useId();
  const shown = text ?? `${Math.round(100 * value)}%`;
  return (
    <div class="slider">
      <label for={id}>{label}</label>
      <span aria-hidden="true">{shown}</span>
      <input
        id={id}
        type="range"
        min={min}
        max={max}
        step={step}
        value={value}
        aria-valuetext={shown}
        style={{ "--filled": (value - min) / (max - min) }}
        onInput={(event) => onChange(event.currentTarget.valueAsNumber)}
      />
    </div>
  );
}
