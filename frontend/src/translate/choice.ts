import type { Settings } from "../api/http";
import type { Photo } from "../api/socket";
import type { MaskMode, Stroke } from "../masks/types";
import type { Route } from "./routes";

/** All that the result depends on. */
export interface Choice {
  photo: Photo;
  route: Route;
  /** "auto", "native" or the short side in pixels. */
  size: string;
  /** Empty for the model's own. */
  prompt: string;
  seed: number;
  maskMode: MaskMode;
  lock: number;
  detail: number;
  strokes: Stroke[];
  /** Those that redo would bring back, the next one last. */
  undone: Stroke[];
}

const defaults = { size: "auto", prompt: "", seed: 0, maskMode: "fuzzy", lock: 0, detail: 1 } as const;

/** Strokes and the working size belong to a photo. The other settings carry over. */
export function withPhoto(old: Choice | undefined, photo: Photo, route: Route): Choice {
  return withRoute({ ...defaults, route, ...old, photo, size: defaults.size, strokes: [], undone: [] }, route);
}

export function withRoute(old: Choice, route: Route): Choice {
  return route.key === old.route.key ? old : { ...old, route, prompt: defaults.prompt, seed: defaults.seed };
}

function unlessDefault(choice: Choice, names: (keyof typeof defaults)[]): Settings {
  const changed = names.filter((name) => choice[name] !== defaults[name]);
  return Object.fromEntries(changed.map((name) => [name, String(choice[name])]));
}

/** The settings of the network's pass. */
export function passSettings(choice: Choice): Settings {
  const { model, direction } = choice.route;
  return { model: model.name, direction, ...unlessDefault(choice, ["size", "prompt", "seed"]) };
}

export function settingsOf(choice: Choice): Settings {
  return { ...passSettings(choice), ...unlessDefault(choice, ["lock", "detail"]) };
}

/** The settings for whoever computes the mask by itself: the API and the command line. */
export function queryOf(choice: Choice): Record<string, string> {
  return { ...settingsOf(choice), ...(choice.maskMode !== defaults.maskMode && { "mask-mode": choice.maskMode }) };
}

/** Whether two choices differ only in what follows the network. */
export function sharePass(a: Choice | undefined, b: Choice): boolean {
  return a?.photo === b.photo && JSON.stringify(passSettings(a)) === JSON.stringify(passSettings(b));
}
