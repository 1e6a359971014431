import type { Box, View } from "../api/socket";
import type { Point, Size } from "../masks/types";
import { clamp } from "../ui/keys";

/** The point of the photo in the middle of the stage, and the zoom; 1 fits the photo in. */
export interface Camera extends Point {
  zoom: number;
}

export const fitted: Camera = { x: 0.5, y: 0.5, zoom: 1 };

export const wholeBox: Box = { left: 0, top: 0, right: 1, bottom: 1 };

/** The most screen pixels that a pixel of the photo is spread over. */
const mostScale = 8;
/** The server's limits on a frame. */
const mostPixels = 2 ** 22;
const mostSide = 8192;

/** How a photo lies on a stage under a camera. Lengths are CSS pixels. */
export class Lens {
  readonly camera: Camera;
  /** Screen pixels to a pixel of the photo. */
  readonly scale: number;
  /** The whole photo, the part of it on the stage, and that part's place in it. */
  readonly scene: Size;
  readonly frame: Size;
  readonly box: Box;
  private readonly mostZoom: number;

  constructor(
    private readonly photo: Size,
    private readonly stage: Size,
    wanted: Camera,
  ) {
    const fit = Math.min(stage.width / photo.width, stage.height / photo.height);
    this.mostZoom = Math.max(mostScale / fit, 2);
    const zoom = clamp(wanted.zoom, 1, this.mostZoom);
    this.scale = fit * zoom;
    this.scene = { width: photo.width * this.scale, height: photo.height * this.scale };
    this.frame = { width: Math.min(this.scene.width, stage.width), height: Math.min(this.scene.height, stage.height) };
    const half = { x: this.frame.width / this.scene.width / 2, y: this.frame.height / this.scene.height / 2 };
    const [x, y] = [clamp(wanted.x, half.x, 1 - half.x), clamp(wanted.y, half.y, 1 - half.y)];
    this.camera = { x, y, zoom };
    this.box = { left: x - half.x, top: y - half.y, right: x + half.x, bottom: y + half.y };
  }

  /** The point of the photo at an offset from the stage's middle. */
  pointAt({ x, y }: Point): Point {
    return { x: this.camera.x + x / this.scene.width, y: this.camera.y + y / this.scene.height };
  }

  /** Zooms by a factor, and takes what was at one offset from the stage's middle to another. */
  moved(factor: number, from: Point = { x: 0, y: 0 }, to = from): Camera {
    const zoom = clamp(this.camera.zoom * factor, 1, this.mostZoom);
    const { x, y } = this.pointAt(from);
    const shrink = this.camera.zoom / zoom;
    const wanted = { zoom, x: x - (shrink * to.x) / this.scene.width, y: y - (shrink * to.y) / this.scene.height };
    return new Lens(this.photo, this.stage, wanted).camera;
  }

  /** Whole pixels of the photo that cover the frame, at no finer a size than the screen or the photo has. */
  view(): View {
    const { width, height } = this.photo;
    const [left, top] = [Math.floor(this.box.left * width), Math.floor(this.box.top * height)];
    const right = Math.min(Math.ceil(this.box.right * width), width);
    const bottom = Math.min(Math.ceil(this.box.bottom * height), height);
    const box = { left: left / width, top: top / height, right: right / width, bottom: bottom / height };
    return within({ ...box, width: right - left, height: bottom - top }, mostPixels, this.scale * devicePixelRatio);
  }
}

/** Shrinks a view to at most that many pixels, and by at least a scale. */
export function within(view: View, pixels: number, scale = 1): View {
  const { width, height } = view;
  const share = Math.min(Math.sqrt(pixels / (width * height)), mostSide / Math.max(width, height), scale, 1);
  return { ...view, width: Math.max(Math.floor(width * share), 1), height: Math.max(Math.floor(height * share), 1) };
}

export function sameView(a: View | undefined, b: View | undefined): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

export function isWhole({ left, top, right, bottom }: Box): boolean {
  return right - left === 1 && bottom - top === 1;
}
