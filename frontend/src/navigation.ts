import { useEffect, useState } from "preact/hooks";

export const views = ["translate", "masks", "train"] as const;
export type View = (typeof views)[number];

/** Where the address's fragment points: `#train?job=3` is the view `train` with the parameter `job`. */
export interface Place {
  view: View;
  parameters: URLSearchParams;
}

/** The `href` of a view, such as `linkTo("translate", { model })`. */
export function linkTo(view: View, parameters: Record<string, string> = {}): string {
  const query = new URLSearchParams(parameters).toString();
  return query ? `#${view}?${query}` : `#${view}`;
}

function currentPlace(): Place {
  const [name, query] = location.hash.slice(1).split("?");
  return { view: views.find((view) => view === name) ?? "translate", parameters: new URLSearchParams(query) };
}

export function usePlace(): Place {
  const [place, setPlace] = useState(currentPlace);
  useEffect(() => {
    const follow = () => setPlace(currentPlace());
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return place;
}
