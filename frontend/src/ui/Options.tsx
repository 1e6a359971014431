import type { ComponentChildren, VNode } from "preact";
import { useId } from "preact/hooks";

interface Props<Value> {
  legend: string;
  /** The class that styles the group. */
  kind: string;
  values: Value[];
  isChosen: (value: Value) => boolean;
  label: (value: Value) => ComponentChildren;
  /** A tooltip. */
  title?: (value: Value) => string;
  onChange: (value: Value) => void;
}

/** A group of radio buttons, each drawn as its label. */
export function Options<Value>({ legend, kind, values, isChosen, label, title, onChange }: Props<Value>): VNode {
  const group = useId();
  return (
    <fieldset>
      <legend>{legend}</legend>
      <div class={`options ${kind}`}>
        {values.map((value, index) => (
          <label key={index} title={title?.(value)}>
            <input
              class="unseen"
              type="radio"
              name={group}
              checked={isChosen(value)}
              onChange={() => onChange(value)}
            />
            {label(value)}
          </label>
        ))}
      </div>
    </fieldset>
  );
}
