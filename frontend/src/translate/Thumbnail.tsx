import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { translate } from "../api/http";
import { Picture } from "../ui/Picture";
import type { Route } from "./routes";

/** Gives a small picture file. It must keep its identity for as long as the picture is the same. */
export type SmallPhoto = () => Promise<Blob>;

/** Thumbnails are made one at a time, so that they leave the server free for the preview. */
let queue = Promise.resolve();

/** A small photo as a model translates it. Prompted models take seconds for that, so they show nothing. */
export function Thumbnail({ photo, route }: { photo: SmallPhoto; route: Route }): VNode | null {
  const [made, setMade] = useState<{ photo: SmallPhoto; picture: ImageBitmap }>();
  const { direction, model } = route;
  const { name, prompted } = model;
  useEffect(() => {
    if (prompted) return undefined;
    const stop = new AbortController();
    const make = async () => {
      stop.signal.throwIfAborted();
      const image = new Uint8Array(await (await photo()).arrayBuffer());
      const file = await translate({ image }, { model: name, direction, format: "jpeg", quality: "65" }, stop.signal);
      setMade({ photo, picture: await createImageBitmap(file) });
    };
    // Without its thumbnail a model still has its name, and choosing it tells what is wrong.
    queue = queue.then(make).catch(() => undefined);
    return () => stop.abort();
  }, [photo, name, direction, prompted]);
  return made?.photo === photo ? <Picture source={made.picture} class="translated" /> : null;
}
