import type { VNode } from "preact";
import { inWorker } from "../masks/client";
import type { Exploration } from "../masks/explore";
import { type MaskMode, maskModes, modeNames, type Pixels } from "../masks/types";
import { Icon } from "../ui/Icon";
import { describeFailure } from "../ui/Notice";
import { saveFile, stemOf } from "../ui/save";
import { type StageName, stages } from "./stages";

function sideBySide(images: ImageData[]): Promise<Blob> {
  const { width = 1, height = 1 } = images[0] ?? {};
  const canvas = new OffscreenCanvas(width * images.length, height);
  images.forEach((image, index) => canvas.getContext("2d")?.putImageData(image, index * width, 0));
  return canvas.convertToBlob();
}

interface Props {
  name: string;
  squashed: Pixels;
  exploration: Exploration;
  stage: StageName;
  onError: (text: string) => void;
}

/** Saves the stage as a picture, and the masks in the files that `frost masks` writes. */
export function Export({ name, squashed, exploration: { drawings, params }, stage, onError }: Props): VNode {
  const save = (suffix: string, making: Promise<BlobPart>) =>
    void making.then(
      (content) => saveFile(`${stemOf(name)}_${suffix}`, new Blob([content])),
      (error: unknown) => onError(describeFailure(name, error)),
    );
  const savePicture = () =>
    save(`${stage}.png`, sideBySide((stage === "all" ? maskModes : [stage]).map((shown) => drawings[shown].image)));
  const archive = (content: MaskMode | "stats", label: string) => (
    <button
      key={content}
      class="link"
      type="button"
      aria-label={`${label} .npz`}
      onClick={() =>
        save(
          content === "stats" ? "stats.npz" : `mask_${content}.npz`,
          inWorker("npz", { picture: squashed, params, content }),
        )
      }
    >
      {label.toLowerCase()}
    </button>
  );
  return (
    <section class="export">
      <button class="button primary" type="button" title={stages[stage].name} onClick={savePicture}>
        <Icon name="download" />
        Save as PNG
      </button>
      <p class="hint">
        FROST's .npz, at 286 × 286: {maskModes.map((mode) => archive(mode, modeNames[mode]))}
        {archive("stats", "Balls")}
      </p>
    </section>
  );
}
