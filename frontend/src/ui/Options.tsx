import type { ComponentChildren, VNode } from "preact";

interface Props<Value> {
  legend: string;
  /** The class that styles the group. */
  kind: string;
  values: Value[];
  isChosen: (value: Value) => boolean;
  label: (value: Value) => ComponentChildren;
  onChange: (value: Value) => void;
}

/** A group of radio buttons, each drawn as its label. */
export function Options<Value>({ legend, kind, values, isChosen, label, onChange }: Props<Value>): VNode {
  return (
    <fieldset>
      <legend>{legend}</legend>
      <div class={`options ${kind}`}>
        {values.map((value, index) => (
          <label key={index}>
            <input
              class="unseen"
              type="radio"
              name={legend}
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
