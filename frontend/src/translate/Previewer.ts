import { Abandoned, type Photo, type PreviewSocket, type View } from "../api/socket";
import type { Bytes } from "../api/message";
import { inWorker } from "../masks/client";
import type { Steering } from "../masks/steer";
import type { Pixels, Size } from "../masks/types";
import { clamp } from "../ui/keys";
import { driftPalette, paint } from "../ui/palette";
import { isWhole, sameView, wholeBox, within } from "./camera";
import { type Choice, passSettings, settingsOf, sharePass } from "./choice";

/** A photo as the server decoded it, at one working size. */
export interface Source {
  id: number;
  photo: Photo;
  sizing: string;
  size: Size;
  working: Pixels;
  /** Whether it has transparent parts. */
  clear: boolean;
  picture: ImageBitmap;
}

export interface Frame {
  choice: Choice;
  view: View;
  picture: ImageBitmap | ImageData;
}

export interface Preview {
  choice: Choice;
  source: Source;
  steering: Steering;
  /** The last result that covers the photo, and the last of all, which may be a part drawn over that. */
  whole: Frame;
  latest: Frame;
  /** The photo in the last view that was drawn sharp. */
  original?: Frame;
  heat: ImageData;
  drift: number;
  plainDrift: number;
}

export interface Wish {
  socket?: PreviewSocket;
  choice: Choice;
  /** What the stage shows of the chosen photo, once that is known. */
  view?: View;
}

export interface Listener {
  onPreview: (preview: Preview) => void;
  /** The share of a slow pass that is done, which may stay 0; nothing once it has ended. */
  onProgress: (done?: number) => void;
  /** Strokes that no frame shows yet, for want of a connection. */
  onStrokes: (strokes?: ImageData) => void;
  onError: (error: unknown, failed: Choice, shown?: Choice) => void;
}

/**
 * While a control moves, frames are drafts, of a size that halves or doubles until one takes about an animation
 * frame. A sharp one follows a pause.
 */
const drafts = { least: 60_000, first: 240_000, most: 960_000, quickMs: 6, slowMs: 14 };
const pauseMs = 200;
/** Bare pixels get from a server on this machine sooner than a JPEG is made and read. */
const sameMachine = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
/** The server sends a PNG only for transparency. */
const pngStart = 0x89;

function decodePicture(bytes: Bytes): Promise<ImageBitmap> {
  return createImageBitmap(new Blob([bytes]));
}

/**
 * Turns wishes into previews: pixels from the server, their mask from the worker, then frames. It has one request
 * under way at a time and then turns to the newest wish, so nothing queues however fast a control moves.
 */
export class Previewer {
  private wish?: Wish;
  private source?: Source;
  private shown?: Preview;
  private running?: AbortController;
  /** The choice whose first frame is awaited. */
  private drafting?: Choice;
  private draftPixels = drafts.first;
  private draftTimes: number[] = [];

  constructor(private readonly listener: Listener) {}

  pursue(wish: Wish): void {
    const reconnected = wish.socket !== this.wish?.socket;
    this.wish = wish;
    if (!reconnected && sharePass(this.drafting, wish.choice)) return;
    this.stop();
    const { signal } = (this.running = new AbortController());
    this.catchUp(signal).catch((error: unknown) => {
      if (signal.aborted) return;
      this.stop();
      if (!(error instanceof Abandoned)) this.listener.onError(error, wish.choice, this.shown?.choice);
    });
  }

  /** Gives up on the wish, and on the server's work for it. */
  cancel(): void {
    this.stop();
    this.wish?.socket?.cancel();
  }

  private stop(): void {
    this.running?.abort();
    this.drafting = undefined;
    this.listener.onProgress();
  }

  private async catchUp(signal: AbortSignal): Promise<void> {
    while (this.wish && this.wish.choice !== this.shown?.choice) {
      const { socket, choice, view } = this.wish;
      this.drafting = choice;
      if (socket) await this.draft(socket, choice, view, signal);
      else await this.sketch(choice, signal);
      if (!socket && choice === this.wish.choice) break;
    }
    this.drafting = undefined;
    await new Promise((resolve) => setTimeout(resolve, pauseMs));
    signal.throwIfAborted();
    if (this.wish) await this.refine(this.wish, signal);
  }

  private async draft(socket: PreviewSocket, choice: Choice, view: View | undefined, signal: AbortSignal) {
    const [started, blendOnly] = [performance.now(), sharePass(this.shown?.choice, choice)];
    const source = await this.prepare(socket, choice, signal);
    const steering = await this.steer(source, choice);
    const wanted = view && this.shown?.source.photo === choice.photo ? view : { ...wholeBox, ...source.size };
    await this.render(socket, { choice, source, steering }, within(wanted, this.draftPixels), false, signal);
    if (blendOnly) this.pace(performance.now() - started);
  }

  private pace(draftMs: number): void {
    if (this.draftTimes.push(draftMs) < 3) return;
    const [, median = 0] = this.draftTimes.splice(0).sort((a, b) => a - b);
    const factor = median > drafts.slowMs ? 0.5 : median < drafts.quickMs ? 2 : 1;
    this.draftPixels = clamp(this.draftPixels * factor, drafts.least, drafts.most);
  }

  private async sketch(choice: Choice, signal: AbortSignal): Promise<void> {
    if (this.shown?.source.photo !== choice.photo) return;
    const { strokes } = await this.steer(this.shown.source, choice);
    signal.throwIfAborted();
    this.listener.onStrokes(strokes ?? new ImageData(1, 1));
  }

  /** Draws the view sharp, and then brings what lies around it up to date, ready for panning. */
  private async refine({ socket, choice, view }: Wish, signal: AbortSignal): Promise<void> {
    const shown = this.shown;
    if (!socket || !view || shown?.choice !== choice) return;
    const newView = !sameView(view, shown.original?.view);
    if (newView || !sameView(view, shown.latest.view)) await this.render(socket, shown, view, newView, signal);
    if (shown.whole.choice !== choice && !isWhole(view)) {
      await this.render(
        socket,
        shown,
        within({ ...wholeBox, ...shown.source.size }, this.draftPixels),
        false,
        signal,
        true,
      );
    }
  }

  private async prepare(socket: PreviewSocket, choice: Choice, signal: AbortSignal): Promise<Source> {
    const { photo, size, route } = choice;
    const sizing = size === "auto" ? `auto ${route.model.scale}` : size;
    if (this.source?.photo === photo && this.source.sizing === sizing) return this.source;
    const { header, part } = await socket.request("prepare", photo, passSettings(choice), {}, this.listener.onProgress);
    const picture = await decodePicture(part("picture"));
    signal.throwIfAborted();
    const working = { ...header.working, pixels: part("pixels") };
    const clear = part("picture")[0] === pngStart;
    const id = (this.source?.id ?? 0) + 1;
    return (this.source = { id, photo, sizing, size: header.photo, working, clear, picture });
  }

  private steer({ id, working }: Source, { maskMode, strokes }: Choice): Promise<Steering> {
    const shown = this.shown;
    const same = shown?.source.id === id && shown.choice.maskMode === maskMode && shown.choice.strokes === strokes;
    return same
      ? Promise.resolve(shown.steering)
      : inWorker("steer", { id, picture: working, mode: maskMode, strokes });
  }

  private async render(
    socket: PreviewSocket,
    { choice, source, steering }: Pick<Preview, "choice" | "source" | "steering">,
    view: View,
    withOriginal: boolean,
    signal: AbortSignal,
    beneath = false,
  ): Promise<void> {
    // A stale run must not send: its request would replace a newer run's.
    signal.throwIfAborted();
    const raw = sameMachine && choice === this.drafting;
    const request = { ...settingsOf(choice), view, original: withOriginal, raw };
    const onProgress = choice === this.drafting ? this.listener.onProgress : undefined;
    const { header, part } = await socket.request("render", choice.photo, request, steering.parts, onProgress);
    const frameOf = async (name: string) => ({
      choice,
      view,
      picture: raw
        ? new ImageData(new Uint8ClampedArray(part(name).buffer), view.width)
        : await decodePicture(part(name)),
    });
    const [frame, original] = await Promise.all([frameOf("picture"), withOriginal ? frameOf("original") : undefined]);
    signal.throwIfAborted();
    const old = this.shown?.source.photo === choice.photo ? this.shown : undefined;
    this.shown = {
      choice,
      source,
      steering,
      whole: old && !isWhole(view) ? old.whole : frame,
      latest: old && beneath ? old.latest : frame,
      original: original ?? old?.original,
      heat: paint(new Float32Array(part("heat").buffer), header.heat, driftPalette),
      drift: header.drift,
      plainDrift: header.plain_drift,
    };
    this.listener.onProgress();
    this.listener.onStrokes();
    this.listener.onPreview(this.shown);
  }
}
