// The preview socket's framing, described in docs/api.md: a big-endian uint32,
// a JSON header of that length, then the binary parts that the header lists.

export type Bytes = Uint8Array<ArrayBuffer>;

/** Binary parts by name. Those that are undefined are left out. */
export type Parts = Record<string, Bytes | undefined>;

export function presentParts(parts: Parts): [string, Bytes][] {
  return Object.entries(parts).flatMap(([name, data]) => (data ? [[name, data]] : []));
}

export interface Message<Header> {
  header: Header;
  part: (name: string) => Bytes;
}

interface PartEntry {
  name: string;
  bytes: number;
}

const prefixBytes = 4;

/** Returns bytes and not a Blob, which a socket would first have to read back from another process. */
export function encodeMessage(header: object, parts: Parts): Bytes {
  const present = presentParts(parts);
  const entries = present.map(([name, data]): PartEntry => ({ name, bytes: data.length }));
  const json = new TextEncoder().encode(JSON.stringify({ ...header, parts: entries }));
  const message = new Uint8Array(entries.reduce((sum, { bytes }) => sum + bytes, prefixBytes + json.length));
  new DataView(message.buffer).setUint32(0, json.length);
  let offset = prefixBytes;
  for (const data of [json, ...present.map(([, data]) => data)]) {
    message.set(data, offset);
    offset += data.length;
  }
  return message;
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
