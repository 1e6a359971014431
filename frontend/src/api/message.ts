// The preview socket's framing, described in docs/api.md: a big-endian uint32,
// a JSON header of that length, then the binary parts that the header lists.

export type Bytes = Uint8Array<ArrayBuffer>;

export interface Message<Header> {
  header: Header;
  part: (name: string) => Bytes;
}

interface PartEntry {
  name: string;
  bytes: number;
}

const prefixBytes = 4;

export function encodeMessage(header: object, parts: Record<string, Bytes>): Blob {
  const entries = Object.entries(parts).map(([name, data]): PartEntry => ({ name, bytes: data.length }));
  const json = new TextEncoder().encode(JSON.stringify({ ...header, parts: entries }));
  const prefix = new DataView(new ArrayBuffer(prefixBytes));
  prefix.setUint32(0, json.length);
  return new Blob([prefix, json, ...Object.values(parts)]);
}

export function decodeMessage<Header>(buffer: ArrayBuffer): Message<Header> {
  let offset = prefixBytes + new DataView(buffer).getUint32(0);
  const json = new TextDecoder().decode(buffer.slice(prefixBytes, offset));
  const header = JSON.parse(json) as Header & { parts?: PartEntry[] };
  const parts = new Map<string, Bytes>();
  for (const { name, bytes } of header.parts ?? []) {
    // Each part gets its own buffer, so that any typed array can view it.
    parts.set(name, new Uint8Array(buffer.slice(offset, offset + bytes)));
    offset += bytes;
  }
  const part = (name: string): Bytes => {
    const data = parts.get(name);
    if (!data) throw new Error(`the server's reply has no ${name}`);
    return data;
  };
  return { header, part };
}
