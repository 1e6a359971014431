import type { VNode } from "preact";
import { type Sample, samples } from "./photos";
import type { Route } from "./routes";

interface FileProps {
  onFile: (file: File) => void;
}

interface SampleProps {
  onSample: (sample: Sample) => void;
}

export function PhotoButton({ label, onFile }: FileProps & { label: string }): VNode {
  const take = (input: HTMLInputElement) => {
    const file = input.files?.[0];
    if (file) onFile(file);
    // Otherwise picking the same file again would raise no event.
    input.value = "";
  };
  return (
    <label class="button">
      {label}
      <input class="unseen" type="file" accept="image/*" onChange={(event) => take(event.currentTarget)} />
    </label>
  );
}

export function SampleList({ onSample }: SampleProps): VNode {
  return (
    <div class="samples" role="group" aria-label="Samples">
      {samples.map((sample) => (
        <button key={sample.name} type="button" title={sample.label} onClick={() => onSample(sample)}>
          <img src={sample.url} alt={sample.label} draggable={false} />
        </button>
      ))}
    </div>
  );
}

export function Welcome({
  routes,
  onFile,
  onSample,
}: FileProps & SampleProps & { routes: [Route, ...Route[]] }): VNode {
  const [{ from, to }] = routes;
  return (
    <section class="welcome">
      <h1>
        From {from} to <em>{to}</em>, in one pass
      </h1>
      <p>Translate a photo, and see where it kept its structure.</p>
      <div class="dropzone">
        <PhotoButton label="Choose a photo" onFile={onFile} />
        <p>or drop or paste one anywhere</p>
      </div>
      <h2>Try a sample</h2>
      <SampleList onSample={onSample} />
    </section>
  );
}
