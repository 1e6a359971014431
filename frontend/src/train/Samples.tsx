import type { VNode } from "preact";
import { useCallback, useState } from "preact/hooks";
import { call, endpoint } from "../api/http";
import { Picture } from "../ui/Picture";
import { type Dataset, type Job, jobPath, type Sample } from "./api";
import { Card } from "./Card";
import { useLoaded } from "./hooks";
import { count, directionsOf } from "./words";

// A sample is a sheet of square cells: for each domain a row of its pictures,
// one of their translations, and one of those translated back.
const sheetGap = 4;
const stages = ["input", "translation", "translated back"];

/** The cells of a sample, by domain, picture and stage. */
export type Cells = ImageBitmap[][][];

const range = (length: number) => Array.from({ length }, (_, index) => index);

export async function loadCells(job: string, file: string): Promise<Cells> {
  const sheet = await createImageBitmap(await (await call(endpoint(jobPath(job, `/files/${file}`)))).blob());
  const pitch = (sheet.height - sheetGap) / (2 * stages.length);
  const cell = (row: number, column: number) =>
    createImageBitmap(sheet, sheetGap + column * pitch, sheetGap + row * pitch, pitch - sheetGap, pitch - sheetGap);
  const trip = (side: number, column: number) =>
    Promise.all(stages.map((_, stage) => cell(side * stages.length + stage, column)));
  const columns = range(Math.round((sheet.width - sheetGap) / pitch));
  return Promise.all(range(2).map((side) => Promise.all(columns.map((column) => trip(side, column)))));
}

/** Each picture above what became of it. */
export function Trips({ title, trips, shown }: { title: string; trips: ImageBitmap[][]; shown: number }): VNode {
  return (
    <figure class="trips">
      <figcaption>{title}</figcaption>
      <div>
        {trips.map((trip, column) => (
          <div key={column}>
            {trip.slice(0, shown).map((cell, stage) => (
              <Picture key={stage} source={cell} label={`${title}, ${stages[stage]} ${column + 1}`} />
            ))}
          </div>
        ))}
      </div>
    </figure>
  );
}

export function Samples({ job, samples, dataset }: { job: Job; samples: Sample[]; dataset?: Dataset }): VNode {
  // Without a choice, the slider follows the newest.
  const [chosen, setChosen] = useState<number>();
  const [roundTrip, setRoundTrip] = useState(false);
  const index = Math.min(chosen ?? Infinity, samples.length - 1);
  const { file, step = 0 } = samples[index] ?? {};
  const [cells] = useLoaded(useCallback(async () => (file ? loadCells(job.id, file) : undefined), [job.id, file]));
  const filled = [dataset?.a, dataset?.b].map((domain) => domain && (domain.test || domain.train));

  const toggle = (
    <label class="check">
      <input type="checkbox" checked={roundTrip} onChange={() => setRoundTrip(!roundTrip)} /> And back again
    </label>
  );
  return (
    <Card title="Samples" aside={cells && toggle}>
      {cells ? (
        <>
          <label class="timeline">
            <input
              type="range"
              aria-label="Time in training"
              aria-valuetext={`step ${step}`}
              max={samples.length - 1}
              value={index}
              disabled={samples.length < 2}
              onInput={({ currentTarget: { valueAsNumber: at } }) =>
                setChosen(at < samples.length - 1 ? at : undefined)
              }
            />
            <span>Step {count(step)}</span>
          </label>
          {directionsOf(job.config).map((title, side) => (
            <Trips
              key={side}
              title={title}
              trips={cells[side]?.slice(0, filled[side]) ?? []}
              shown={roundTrip ? 3 : 2}
            />
          ))}
        </>
      ) : (
        <p class="empty">No samples yet. They show pictures that the model does not train on.</p>
      )}
    </Card>
  );
}
