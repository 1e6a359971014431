import apple from "../../samples/apple.jpg";
import citrus from "../../samples/citrus.jpg";
import cup from "../../samples/cup.jpg";
import type { Photo } from "../api/socket";

export interface Sample {
  name: string;
  label: string;
  url: string;
  /** The domain that the picture is closest to, which picks the direction. */
  domain: string;
}

export const samples: Sample[] = [
  { name: "citrus.jpg", label: "Citrus slices", url: citrus, domain: "orange" },
  { name: "apple.jpg", label: "Drawn apple", url: apple, domain: "apple" },
  { name: "cup.jpg", label: "Red cup", url: cup, domain: "apple" },
];

const mebibyte = 2 ** 20;

export async function readPhoto(file: File, maxBytes: number): Promise<Photo> {
  if (file.size > maxBytes) {
    throw new Error(`the file is larger than ${maxBytes / mebibyte} MiB; save it as a JPEG or make it smaller`);
  }
  const buffer = await file.arrayBuffer().catch((cause: unknown) => {
    throw new Error("it cannot be read; choose one image file, not a folder", { cause });
  });
  return { name: file.name, bytes: new Uint8Array(buffer) };
}

export async function fetchSample({ name, url }: Sample): Promise<Photo> {
  const response = await fetch(url);
  if (!response.ok) throw new Error("the sample did not load; reload the page");
  return { name, bytes: new Uint8Array(await response.arrayBuffer()) };
}
