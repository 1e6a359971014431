import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { Options } from "../ui/Options";
import { Picture } from "../ui/Picture";
import { Strip } from "../ui/Strip";
import type { Route } from "./routes";
import { type SmallPhoto, Thumbnail } from "./Thumbnail";

const shortSide = 256;

function shrink(picture: ImageBitmap): OffscreenCanvas {
  const scale = Math.min(shortSide / Math.min(picture.width, picture.height), 1);
  const canvas = new OffscreenCanvas(Math.ceil(scale * picture.width), Math.ceil(scale * picture.height));
  const context = canvas.getContext("2d");
  if (context) context.imageSmoothingQuality = "high";
  context?.drawImage(picture, 0, 0, canvas.width, canvas.height);
  return canvas;
}

/** Lets the preview be drawn sharp before the thumbnails start. */
const headStartMs = 400;

function smallCopies(picture: ImageBitmap): { plain: ImageBitmap; file: SmallPhoto } {
  const file = new Promise((resolve) => setTimeout(resolve, headStartMs)).then(() =>
    shrink(picture).convertToBlob({ type: "image/jpeg" }),
  );
  return { plain: shrink(picture).transferToImageBitmap(), file: () => file };
}

interface Props {
  routes: Route[];
  picture: ImageBitmap;
  value: Route;
  onChange: (route: Route) => void;
}

/** Every model and direction, each shown on the user's own photo. */
export function RoutePicker({ routes, picture, value, onChange }: Props): VNode {
  const small = useMemo(() => smallCopies(picture), [picture]);
  const hasNamesake = (route: Route) =>
    routes.some(({ key, from, to }) => key !== route.key && from === route.from && to === route.to);
  return (
    <Strip chosen={value.key}>
      <Options
        legend="Model"
        kind="cards"
        values={routes}
        isChosen={({ key }) => key === value.key}
        onChange={onChange}
        title={({ model, direction }) => `${model.name}, ${direction}`}
        label={(route) => (
          <>
            <span class="thumbnail">
              <Picture source={small.plain} class="waiting" />
              <Thumbnail key={route.key} photo={small.file} route={route} />
              {(hasNamesake(route) || route.model.prompted) && <small>{route.model.name}</small>}
            </span>
            <span class="name">
              {route.from} → {route.to}
            </span>
          </>
        )}
      />
    </Strip>
  );
}
