/** Formats by their first bytes, read as Latin-1. */
const signatures: [RegExp, string][] = [
  [/^\xff\xd8\xff/, "JPEG"],
  [/^\x89PNG/, "PNG"],
  [/^GIF8/, "GIF"],
  [/^BM/, "BMP"],
  [/^RIFF....WEBP/s, "WebP"],
  [/^....ftypavi[fs]/s, "AVIF"],
  [/^....ftyp(hei|hev|mif1|msf1)/s, "HEIC"],
  [/^....ftypcrx/s, "camera raw"],
  [/^....ftyp/s, "video"],
  [/^(II\*|MM.\*)/s, "TIFF or camera raw"],
  [/^(\xff\n|....JXL )/s, "JPEG XL"],
  [/^....jP {2}/s, "JPEG 2000"],
  [/^8BPS/, "Photoshop"],
  [/^%PDF/, "PDF"],
  [/<svg[\s>]/, "SVG"],
];

const everywhere = ["JPEG", "PNG", "GIF", "BMP", "WebP"];

/** A file's format by its content: "" if that is unknown, and undefined if the file cannot be read. */
async function formatOf(file: File): Promise<string | undefined> {
  const start = await file
    .slice(0, 1024)
    .arrayBuffer()
    .catch(() => undefined);
  if (!start) return undefined;
  const text = String.fromCharCode(...new Uint8Array(start));
  return signatures.find(([signature]) => signature.test(text))?.[1] ?? "";
}

/** Whether the server takes a file of this content for a picture, whatever its name. */
export async function startsLikePicture(file: File): Promise<boolean> {
  const format = (await formatOf(file)) ?? "";
  return [...everywhere, "AVIF", "HEIC"].includes(format) || (format.startsWith("TIFF") && !file.name.includes("."));
}

/** Says why the browser could not decode a file. */
export async function describeFormat(file: File): Promise<string> {
  const format = await formatOf(file);
  if (format === undefined) return "it cannot be read; choose one image file, not a folder";
  if (!format) return "it is in no image format that this browser knows; choose a JPEG or PNG";
  if (everywhere.includes(format)) return `this ${format} is damaged or too large for this browser; save it again`;
  return `this browser cannot open ${format} files; save it as JPEG or PNG`;
}
