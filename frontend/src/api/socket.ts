import type { Size } from "../masks/types";
import { endpoint, type Problem, ProblemError, type Settings } from "./http";
import { type Bytes, decodeMessage, encodeMessage, type Message, type Parts } from "./message";
import { token } from "./token";

/** A part of a picture, in fractions of its sides. */
export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** A part of the photo, and the size to draw it at. */
export type View = Box & Size;

interface Header extends Settings {
  view?: View;
  original?: boolean;
  raw?: boolean;
}

/** A file's bytes, read once so that later changes on disk do not matter. */
export interface Photo {
  name: string;
  bytes: Bytes;
}

/** The header of the reply to each type of request. */
interface Replies {
  prepare: { photo: Size; working: Size };
  render: { drift: number; plain_drift: number; heat: Size };
}

interface Envelope {
  id: number;
  type: string;
  done?: number;
  problem?: Problem;
}

interface Pending {
  id: number;
  resolve: (reply: Message<unknown>) => void;
  reject: (error: Error) => void;
  onProgress?: (done: number) => void;
}

/** Ends a request that was replaced by a newer one or lost its connection. It is not a failure. */
export class Abandoned extends Error {}

/** One connection to the preview socket. Only its newest request is answered. */
export class PreviewSocket {
  private lastId = 0;
  private pending?: Pending;
  private uploaded?: Photo;
  readonly closed: Promise<void>;

  /** Gives nothing if the socket does not open; browsers do not tell why. */
  static open(): Promise<PreviewSocket | undefined> {
    const bearer = token();
    const url = endpoint("preview", bearer ? { token: bearer } : {});
    url.protocol = url.protocol.replace("http", "ws");
    const socket = new WebSocket(url);
    return new Promise((resolve) => {
      socket.onopen = () => resolve(new PreviewSocket(socket));
      socket.onerror = () => resolve(undefined);
    });
  }

  private constructor(private readonly socket: WebSocket) {
    socket.binaryType = "arraybuffer";
    socket.onmessage = (event: MessageEvent<ArrayBuffer>) => this.receive(decodeMessage(event.data));
    this.closed = new Promise((resolve) => {
      socket.onclose = () => {
        this.pending?.reject(new Abandoned());
        resolve();
      };
    });
  }

  /** Sends a request about a photo, which travels only if the server does not hold it yet. */
  request<Type extends keyof Replies>(
    type: Type,
    photo: Photo,
    header: Header,
    parts: Parts = {},
    onProgress?: (done: number) => void,
  ): Promise<Message<Replies[Type]>> {
    this.pending?.reject(new Abandoned());
    if (this.socket.readyState !== WebSocket.OPEN) return Promise.reject(new Abandoned());
    const id = ++this.lastId;
    const sent = photo === this.uploaded ? parts : { ...parts, image: photo.bytes };
    this.uploaded = photo;
    this.socket.send(encodeMessage({ id, type, ...header }, sent));
    return new Promise((resolve, reject) => {
      this.pending = { id, reject, onProgress, resolve: (reply) => resolve(reply as Message<Replies[Type]>) };
    });
  }

  /** Stops whatever the server is doing for this connection. */
  cancel(): void {
    this.pending?.reject(new Abandoned());
    if (this.socket.readyState === WebSocket.OPEN)
      this.socket.send(encodeMessage({ id: ++this.lastId, type: "cancel" }, {}));
  }

  close(): void {
    this.socket.close();
  }

  private receive(reply: Message<Envelope>): void {
    const { id, type, done, problem } = reply.header;
    if (id !== this.pending?.id) return;
    if (problem) this.pending.reject(new ProblemError(problem));
    else if (type === "progress") this.pending.onProgress?.(done ?? 0);
    else this.pending.resolve(reply);
  }
}
