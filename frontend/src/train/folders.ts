import { startsLikePicture } from "../masks/formats";

/** The pictures of one look, and what to call it. */
export interface Folder {
  name: string;
  pictures: File[];
  /** How many files are not pictures, and so will not be sent. */
  others: number;
}

export const noFolder: Folder = { name: "", pictures: [], others: 0 };

const pictureName = /\.(jpe?g|jpe|jfif|png|webp|gif|bmp|tiff?|heic|heif|hif|avif)$/i;
const isHidden = (path: string) => /(^|\/)\./.test(path);

async function folderOf(name: string, files: File[]): Promise<Folder> {
  const pictures: File[] = [];
  for (const file of files) if (pictureName.test(file.name) || (await startsLikePicture(file))) pictures.push(file);
  return { name: name.slice(0, 80), pictures, others: files.length - pictures.length };
}

export function chosenFolder(files: File[]): Promise<Folder> {
  const below = (file: File) => file.webkitRelativePath.replace(/^[^/]*\//, "");
  const name = files[0]?.webkitRelativePath.split("/")[0] ?? "";
  return folderOf(
    name,
    files.filter((file) => !isHidden(below(file))),
  );
}

async function filesBelow(entry: FileSystemEntry): Promise<File[]> {
  if (entry.isFile)
    return [await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject))];
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: File[][] = [];
  for (;;) {
    // Each call gives some more, and none at the end.
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return found.flat();
    found.push(...(await Promise.all(batch.filter(({ name }) => !isHidden(name)).map(filesBelow))));
  }
}

/** A folder for each that was dropped, or one for loose files. Call it during the event, after which the items are gone. */
export async function droppedFolders({ items, files }: DataTransfer): Promise<Folder[]> {
  const folders = [...items].map((item) => item.webkitGetAsEntry()).filter((entry) => entry?.isDirectory === true);
  if (folders.length === 0) return [await folderOf("", [...files])];
  return Promise.all(
    folders.flatMap((entry) => (entry ? [filesBelow(entry).then((found) => folderOf(entry.name, found))] : [])),
  );
}

export function formOf([a, b]: [Folder, Folder]): FormData {
  const form = new FormData();
  for (const file of a.pictures) form.append("a", file, file.name);
  for (const file of b.pictures) form.append("b", file, file.name);
  return form;
}
