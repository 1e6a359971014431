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

/** Says why the browser could not decode a file. */
export async function describeFormat(file: File): Promise<string> {
  const start = await file
    .slice(0, 1024)
    .arrayBuffer()
    .catch(() => undefined);
  if (!start) return "it cannot be read; choose one image file, not a folder";
  const text = String.fromCharCode(...new Uint8Array(start));
  const format = signatures.find(([signature]) => signature.test(text))?.[1];
  if (!format) return "it is in no image format that this browser knows; choose a JPEG or PNG";
  if (everywhere.includes(format)) return `this ${format} is damaged or too large for this browser; save it again`;
  return `this browser cannot open ${format} files; save it as JPEG or PNG`;
}
