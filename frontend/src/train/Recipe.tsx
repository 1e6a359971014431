import type { ComponentChildren, VNode } from "preact";
import type { Model } from "../api/http";
import { Options } from "../ui/Options";
import type { Config } from "./api";
import { duration } from "./words";

/** What the form asks beside the pictures. Empty text takes the default. */
export interface Recipe {
  minutes: string;
  name: string;
  start: string;
  config: Config;
}

export const defaultRecipe: Recipe = { minutes: "15", name: "", start: "", config: {} };

const budgets: Record<string, string> = { 2: "A first look", 15: "Colours", 60: "Textures", 240: "Fine detail" };
const families = {
  "": "fast: for any computer",
  cyclegan: "cyclegan: the classic, slow",
  turbo: "turbo: the best, needs a GPU",
};
const maskModes = {
  "": "The family's default",
  none: "None",
  binary: "Binary",
  fuzzy: "Fuzzy",
  fuzzy_rough: "Fuzzy-rough",
};

/** The training config of a recipe. A model to start from brings its own family. */
export function configOf({ minutes, start, config }: Recipe): Config {
  const applies = (key: string) => (key === "model" ? !start : !key.startsWith("prompt_") || config.model === "turbo");
  const given = Object.entries(config).filter(([key, value]) => value && applies(key));
  return { ...Object.fromEntries(given), max_train_time: `${Math.max(1, Math.round(Number(minutes) * 60))}s` };
}

function Field({ label, children }: { label: string; children: ComponentChildren }): VNode {
  return (
    <label class="field">
      {label}
      {children}
    </label>
  );
}

interface Props {
  recipe: Recipe;
  models: Model[];
  onChange: (recipe: Recipe) => void;
}

function select(value: string | undefined, choices: Record<string, string>, onChange: (value: string) => void): VNode {
  return (
    <select value={value ?? ""} onChange={(event) => onChange(event.currentTarget.value)}>
      {Object.entries(choices).map(([choice, label]) => (
        <option key={choice} value={choice}>
          {label}
        </option>
      ))}
    </select>
  );
}

export function RecipeFields({ recipe, models, onChange }: Props): VNode {
  const { config } = recipe;
  const set = (key: string) => (value: string) => onChange({ ...recipe, config: { ...config, [key]: value } });
  const starts = { "": "Nothing", ...Object.fromEntries(models.map(({ name }) => [name, name])) };
  const prompt = (key: string, label: string) => (
    <Field label={label}>
      <input type="text" value={config[key] ?? ""} onInput={(event) => set(key)(event.currentTarget.value)} />
    </Field>
  );
  return (
    <>
      <Options
        legend="Time to train"
        kind="budgets"
        values={Object.keys(budgets)}
        isChosen={(minutes) => minutes === recipe.minutes}
        onChange={(minutes) => onChange({ ...recipe, minutes })}
        label={(minutes) => (
          <>
            <b>{duration(Number(minutes) * 60)}</b> <small>{budgets[minutes]}</small>
          </>
        )}
      />
      <details>
        <summary>More settings</summary>
        <div class="fields">
          <Field label="Minutes">
            <input
              type="number"
              min={0.01}
              step="any"
              required
              value={recipe.minutes}
              onInput={(event) => onChange({ ...recipe, minutes: event.currentTarget.value })}
            />
          </Field>
          <Field label="Name of the run">
            <input
              type="text"
              maxLength={80}
              value={recipe.name}
              onInput={(event) => onChange({ ...recipe, name: event.currentTarget.value })}
            />
          </Field>
          <Field label="Start from">{select(recipe.start, starts, (start) => onChange({ ...recipe, start }))}</Field>
          {!recipe.start && <Field label="Family">{select(config.model, families, set("model"))}</Field>}
          <Field label="Masks that guard structure">
            {select(config.granular_mode, maskModes, set("granular_mode"))}
          </Field>
          {config.model === "turbo" && prompt("prompt_a", "Prompt of the first look")}
          {config.model === "turbo" && prompt("prompt_b", "Prompt of the second look")}
        </div>
      </details>
    </>
  );
}
