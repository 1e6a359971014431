/** How long a file stays available to a browser that asks where to save it. */
const keepFileMs = 60_000;

export function saveFile(name: string, content: Blob): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), keepFileMs);
}

export function stemOf(name: string): string {
  return name.replace(/\.[^.]*$/, "");
}
