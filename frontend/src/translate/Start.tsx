import type { VNode } from "preact";
import { type Openers, Welcome } from "../ui/PhotoPicker";
import { fetchFile, type Sample, samples } from "../ui/samples";
import type { Route } from "./routes";
import { Thumbnail } from "./Thumbnail";

const smallPhotos = new Map(samples.map((sample) => [sample, () => fetchFile(sample.smallUrl, sample.name)]));

interface Props extends Openers {
  /** The model that was asked for by name, if one was. */
  asked?: Route;
  routeFor: (sample: Sample) => Route;
}

export function Start({ asked, routeFor, ...openers }: Props): VNode {
  const adorn = (sample: Sample) => {
    const [photo, route] = [smallPhotos.get(sample), routeFor(sample)];
    return (
      <>
        {photo && <Thumbnail key={route.key} photo={photo} route={route} />}
        <span class="name">
          {route.from} → {route.to}
        </span>
      </>
    );
  };
  return (
    <Welcome adorn={adorn} {...openers}>
      {asked ? (
        <h1>
          From {asked.from} to <em>{asked.to}</em>
        </h1>
      ) : (
        <h1>
          Change the look. <em>Keep the picture.</em>
        </h1>
      )}
      <p>Translate a photo at its full resolution, and paint what must stay as it is.</p>
    </Welcome>
  );
}
