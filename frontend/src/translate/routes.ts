import type { Model, Settings } from "../api/http";

/** One direction of one model, under the names of its domains. */
export interface Route {
  key: string;
  settings: Settings;
  from: string;
  to: string;
}

export function routesOf(models: Model[]): [Route, ...Route[]] {
  const [first, ...rest] = models.flatMap(({ name, domain_a, domain_b, directions }) =>
    directions.map((direction) => ({
      key: `${name}/${direction}`,
      settings: { model: name, direction },
      from: direction === "a2b" ? domain_a : domain_b,
      to: direction === "a2b" ? domain_b : domain_a,
    })),
  );
  if (!first) throw new Error("the server has no models");
  return [first, ...rest];
}
