import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { endpoint, type Model } from "../api/http";
import { linkTo } from "../navigation";
import { type Dataset, listDatasets, remove, submit, upload } from "./api";
import { DatasetSummary } from "./DatasetSummary";
import { FolderDrop } from "./FolderDrop";
import { type Folder, formOf, noFolder } from "./folders";
import { useAction, useLoaded } from "./hooks";
import { configOf, defaultRecipe, RecipeFields } from "./Recipe";

type Pair = [Folder, Folder];

const sides = [
  { title: "First look", example: "horses" },
  { title: "Second look", example: "zebras" },
];

function FolderPair({ folders, onChange }: { folders: Pair; onChange: (change: (old: Pair) => Pair) => void }): VNode {
  const replace = (side: number, change: (old: Folder) => Folder) =>
    onChange(([a, b]) => (side ? [a, change(b)] : [change(a), b]));
  const choose = (side: number, [first, second]: Folder[]) => {
    if (first && second) onChange(() => [first, second]);
    else if (first) replace(side, (old) => ({ ...first, name: first.name || old.name }));
  };
  return (
    <div class="pair">
      {sides.map((labels, side) => (
        <FolderDrop
          key={side}
          {...labels}
          folder={folders[side] ?? noFolder}
          onChosen={(chosen) => choose(side, chosen)}
          onRenamed={(name) => replace(side, (old) => ({ ...old, name }))}
        />
      ))}
    </div>
  );
}

function Sending({ sent }: { sent: number }): VNode {
  return (
    <label class="sending">
      {sent < 1 ? `Uploading… ${Math.floor(100 * sent)}%` : "Checking every picture…"}
      {sent < 1 ? <progress key="known" value={sent} /> : <progress key="unknown" />}
    </label>
  );
}

export function NewModel({ models }: { models: Model[] }): VNode {
  const [datasets = [], refreshDatasets] = useLoaded(listDatasets);
  const [dataset, setDataset] = useState<Dataset>();
  const [folders, setFolders] = useState<Pair>([noFolder, noFolder]);
  const [recipe, setRecipe] = useState(defaultRecipe);
  const [sent, setSent] = useState<number>();
  const [act, busy] = useAction();

  // The data set stays chosen, so that a refused job does not cost another upload.
  const send = async (body: FormData | File, names: Record<string, string> = {}) => {
    setSent(0);
    const added = await upload<Dataset>(endpoint("datasets", names), body, setSent).finally(() => setSent(undefined));
    setDataset(added);
    refreshDatasets();
    return added;
  };
  const start = async () => {
    const { id: datasetId } =
      dataset ?? (await send(formOf(folders), { domain_a: folders[0].name.trim(), domain_b: folders[1].name.trim() }));
    const { id } = await submit({
      dataset: datasetId,
      name: recipe.name.trim(),
      model: recipe.start,
      config: configOf(recipe),
    });
    location.hash = linkTo("train", { job: id });
  };
  const deleteDataset = async ({ id, name }: Dataset) => {
    if (!confirm(`Delete the data set “${name}”? Its models stay.`)) return;
    await remove(`datasets/${id}`);
    setDataset(undefined);
    refreshDatasets();
  };

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        act("Cannot start", start);
      }}
    >
      <header class="title">
        <h1>Teach a new look</h1>
        <p>Give two folders of pictures. They need not match: the model learns to turn each kind into the other.</p>
      </header>
      <fieldset class="card" disabled={busy}>
        {dataset ? <DatasetSummary dataset={dataset} /> : <FolderPair folders={folders} onChange={setFolders} />}
        <div class="sources">
          {datasets.length > 0 && (
            <select
              aria-label="Data set"
              value={dataset?.id ?? ""}
              onChange={(event) => setDataset(datasets.find(({ id }) => id === event.currentTarget.value))}
            >
              <option value="">{dataset ? "Use two new folders" : "Or use an earlier data set"}</option>
              {datasets.map(({ id, name }) => (
                <option key={id} value={id}>
                  {name}
                </option>
              ))}
            </select>
          )}
          <label class="link">
            <input
              class="unseen"
              type="file"
              accept=".zip"
              onChange={({ currentTarget: input }) => {
                const file = input.files?.[0];
                if (file)
                  act(file.name, () =>
                    send(file, {
                      name: file.name
                        .replace(/\.zip$/i, "")
                        .slice(0, 80)
                        .trim(),
                    }),
                  );
                input.value = "";
              }}
            />
            Upload a zip of both
          </label>
          {dataset && (
            <button
              type="button"
              class="link danger"
              onClick={() => act("Cannot delete", () => deleteDataset(dataset))}
            >
              Delete this data set
            </button>
          )}
        </div>
      </fieldset>
      <fieldset class="card" disabled={busy}>
        <RecipeFields recipe={recipe} models={models} onChange={setRecipe} />
      </fieldset>
      <div class="launch">
        <button
          type="submit"
          class="button primary"
          disabled={busy || (!dataset && folders.some(({ pictures }) => pictures.length === 0))}
        >
          Start training
        </button>
        {sent === undefined ? (
          <p class="hint">You can close this page once it has started, and add more time later.</p>
        ) : (
          <Sending sent={sent} />
        )}
      </div>
    </form>
  );
}
