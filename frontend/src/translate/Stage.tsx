import type { VNode } from "preact";
import { Compare } from "../ui/Compare";
import { Picture } from "../ui/Picture";
import type { Preview } from "./Previewer";

/** The picture of a preview that is shown beside the photo. */
export type Layer = "after" | "mask" | "heat";

export const layerNames: Record<Layer, string> = { after: "Result", mask: "Mask", heat: "Drift" };

export function Stage({ preview, layer }: { preview: Preview; layer: Layer }): VNode {
  const { before, choice } = preview;
  const picture = <Picture source={preview[layer]} label={layerNames[layer]} />;
  return (
    <section class="stage">
      <Compare
        aspect={before.width / before.height}
        left={<Picture source={before} label="Your photo" />}
        leftCaption="Original"
        right={
          layer === "after" ? (
            picture
          ) : (
            <div class="overlay">
              <Picture source={before} />
              {picture}
            </div>
          )
        }
        rightCaption={{ after: choice.route.to, mask: "Bright is trusted", heat: "Bright has drifted" }[layer]}
      />
    </section>
  );
}
