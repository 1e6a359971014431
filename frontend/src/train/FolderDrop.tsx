import type { VNode } from "preact";
import { useCallback, useState } from "preact/hooks";
import { Picture } from "../ui/Picture";
import { chosenFolder, droppedFolders, type Folder } from "./folders";
import { useAction, useLoaded } from "./hooks";
import { counted } from "./words";

const thumbnails = 6;

interface Props {
  title: string;
  example: string;
  folder: Folder;
  /** Two come when both were dropped at once. */
  onChosen: (folders: Folder[]) => void;
  onRenamed: (name: string) => void;
}

/** Decodes a few pictures from all through the folder, passing over those that the browser cannot. */
async function glimpseOf(pictures: File[]): Promise<ImageBitmap[]> {
  const spread = pictures.filter((_, index) => index % Math.max(1, Math.floor(pictures.length / thumbnails)) === 0);
  const decoded = await Promise.allSettled(
    spread.slice(0, thumbnails).map((file) => createImageBitmap(file, { resizeWidth: 256, resizeQuality: "medium" })),
  );
  return decoded.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
}

function tally({ pictures, others }: Folder): string {
  if (pictures.length + others === 0) return "A few hundred pictures work well.";
  return counted(pictures.length, "picture") + (others ? `, leaving out ${counted(others, "other file")}` : "");
}

export function FolderDrop({ title, example, folder, onChosen, onRenamed }: Props): VNode {
  const [act] = useAction();
  const [hovered, setHovered] = useState(false);
  const [glimpse = []] = useLoaded(useCallback(() => glimpseOf(folder.pictures), [folder.pictures]));
  return (
    <div class="folder">
      <label
        class={`target ${hovered ? "hovered" : ""} ${glimpse.length ? "filled" : ""}`}
        onDragOver={(event) => {
          event.preventDefault();
          setHovered(true);
        }}
        onDragLeave={() => setHovered(false)}
        onDrop={(event) => {
          const { dataTransfer } = event;
          event.preventDefault();
          setHovered(false);
          if (dataTransfer) act("Cannot read the folder", () => droppedFolders(dataTransfer).then(onChosen));
        }}
      >
        {glimpse.map((bitmap, index) => (
          <Picture key={index} source={bitmap} />
        ))}
        <span class="invitation">
          <svg viewBox="0 0 24 24" aria-hidden>
            <path d="M3 7a2 2 0 0 1 2-2h4l2 2.5h8a2 2 0 0 1 2 2V17a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2zM12 16v-5m-2.2 2 2.2-2.2 2.2 2.2" />
          </svg>
          <b>{title}</b>
          Drop a folder, or click to choose
        </span>
        <input
          class="unseen"
          type="file"
          aria-label={title}
          ref={(input) => input?.setAttribute("webkitdirectory", "")}
          onChange={({ currentTarget: { files } }) => {
            if (files?.length) act("Cannot read the folder", async () => onChosen([await chosenFolder([...files])]));
          }}
        />
      </label>
      <input
        type="text"
        aria-label={`Name of the ${title.toLowerCase()}`}
        placeholder={`Name, such as ${example}`}
        maxLength={80}
        value={folder.name}
        onInput={(event) => onRenamed(event.currentTarget.value)}
      />
      <p class="hint">{tally(folder)}</p>
    </div>
  );
}
