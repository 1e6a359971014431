import type { Direction, Model } from "../api/http";

/** One direction of one model, under the names of its domains. */
export interface Route {
  key: string;
  model: Model;
  direction: Direction;
  from: string;
  to: string;
}

export function routesOf(models: Model[]): [Route, ...Route[]] {
  const [first, ...rest] = models.flatMap((model) =>
    model.directions.map((direction) => ({
      key: `${model.name}/${direction}`,
      model,
      direction,
      from: direction === "a2b" ? model.domain_a : model.domain_b,
      to: direction === "a2b" ? model.domain_b : model.domain_a,
    })),
  );
  if (!first) throw new Error("the server has no models");
  return [first, ...rest];
}

/** The route that starts from a domain, if a model has it. */
export function routeFrom(routes: Route[], domain: string): Route | undefined {
  return routes.find(({ from }) => from.toLowerCase().startsWith(domain));
}
