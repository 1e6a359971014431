import type { Bytes } from "../api/message";
import type { Photo, PreviewSocket, Size } from "../api/socket";
import { MaskWorker } from "../masks/MaskWorker";
import type { MaskMode } from "../masks/protocol";
import { driftPalette, maskPalette, paint } from "../ui/palette";
import type { Route } from "./routes";

export interface Choice {
  photo: Photo;
  route: Route;
  maskMode: MaskMode;
}

export interface Preview {
  choice: Choice;
  photoSize: Size;
  before: ImageBitmap;
  after: ImageBitmap;
  mask: ImageData;
  heat: ImageData;
  drift: number;
}

/** A photo as the server decoded it for one model. */
interface Source {
  photo: Photo;
  model: string;
  photoSize: Size;
  working: Size;
  pixels: Bytes;
  picture: ImageBitmap;
}

function decodePicture(bytes: Bytes): Promise<ImageBitmap> {
  return createImageBitmap(new Blob([bytes]));
}

/** Turns a choice into a preview: pixels from the server, their mask from the worker, then the frame. */
export class Previewer {
  private readonly worker = new MaskWorker();
  private source?: Source;

  async run(socket: PreviewSocket, choice: Choice, signal: AbortSignal): Promise<Preview> {
    this.worker.start();
    const { photoSize, working, pixels, picture } = await this.prepare(socket, choice);
    const mask = await this.worker.compute({ pixels, ...working, mode: choice.maskMode });
    // A stale run must not send: its request would replace a newer run's.
    signal.throwIfAborted();
    const { header, part } = await socket.request("render", choice.photo, choice.route.settings, { mask: mask.packed });
    return {
      choice,
      photoSize,
      before: picture,
      after: await decodePicture(part("picture")),
      mask: paint(mask.values, working, maskPalette),
      heat: paint(new Float32Array(part("heat").buffer), header.heat, driftPalette),
      drift: header.drift,
    };
  }

  private async prepare(socket: PreviewSocket, { photo, route: { settings } }: Choice): Promise<Source> {
    if (this.source?.photo !== photo || this.source.model !== settings.model) {
      const { header, part } = await socket.request("prepare", photo, settings);
      this.source = {
        photo,
        model: settings.model,
        photoSize: header.photo,
        working: header.working,
        pixels: part("pixels"),
        picture: await decodePicture(part("picture")),
      };
    }
    return this.source;
  }
}
