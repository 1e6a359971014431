import type { ComponentChildren, VNode } from "preact";
import { Icon } from "./Icon";
import { type Sample, samples } from "./samples";

export interface Openers {
  onFile: (file: File) => void;
  onSample: (sample: Sample) => void;
}

function PhotoButton({ label, camera, onFile }: Pick<Openers, "onFile"> & { label: string; camera?: true }): VNode {
  const take = (input: HTMLInputElement) => {
    const file = input.files?.[0];
    if (file) onFile(file);
    // Otherwise picking the same file again would raise no event.
    input.value = "";
  };
  return (
    <label class={camera ? "button camera" : "button"}>
      <Icon name={camera ? "camera" : "photo"} />
      {label}
      <input
        class="unseen"
        type="file"
        accept={camera ? "image/*" : "image/*,.heic,.heif,.hif,.avif,.tif,.tiff"}
        capture={camera && "environment"}
        onChange={(event) => take(event.currentTarget)}
      />
    </label>
  );
}

/** The ways to another photo, for a panel. */
export function AnotherPhoto({ onFile, onSample }: Openers): VNode {
  return (
    <section class="another">
      <div class="buttons">
        <PhotoButton label="New photo" onFile={onFile} />
        <PhotoButton label="Camera" camera onFile={onFile} />
      </div>
      <div class="samples" role="group" aria-label="Samples">
        {samples.map((sample) => (
          <button key={sample.name} type="button" title={sample.label} onClick={() => onSample(sample)}>
            <img src={sample.smallUrl} alt={sample.label} draggable={false} />
          </button>
        ))}
      </div>
    </section>
  );
}

interface WelcomeProps extends Openers {
  /** The heading and what follows it. */
  children: ComponentChildren;
  /** What lies over a sample's picture. */
  adorn?: (sample: Sample) => ComponentChildren;
}

export function Welcome({ children, adorn, onFile, onSample }: WelcomeProps): VNode {
  return (
    <section class="welcome">
      {children}
      <div class="dropzone">
        <PhotoButton label="Choose a photo" onFile={onFile} />
        <PhotoButton label="Camera" camera onFile={onFile} />
        <p>or drop or paste one anywhere</p>
      </div>
      <div class="samples" role="group" aria-label="Samples">
        {samples.map((sample) => (
          <button key={sample.name} type="button" onClick={() => onSample(sample)}>
            <img src={sample.smallUrl} alt={sample.label} draggable={false} />
            {adorn?.(sample)}
          </button>
        ))}
      </div>
    </section>
  );
}
