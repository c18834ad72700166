import type { Patch } from "./protocol";

type Decoded = { patch: Patch; image: ImageData | ImageBitmap };

const rawImage = (patch: Patch): Decoded => ({ patch, image: new ImageData(patch.data, patch.width, patch.height) });

async function decode(patch: Patch): Promise<Decoded> {
  if (patch.raw) return rawImage(patch);
  return { patch, image: await createImageBitmap(new Blob([patch.data], { type: "image/png" }), { colorSpaceConversion: "none" }) };
}

interface Events {
  /** A whole picture is on the canvas. */
  shown(): void;
  failed(): void;
}

/** Draws the pictures of one lossless watch, each whole and in order. Patches are decoded as they come. */
export class Painter {
  private parts: Promise<Decoded>[] = [];
  private queue = Promise.resolve();
  private queued = 0;
  private stopped = false;

  constructor(
    private readonly context: CanvasRenderingContext2D,
    private readonly events: Events,
  ) {}

  add(patch: Patch) {
    // A typed character needs no decoding, and so need not wait for another turn of the event loop.
    if (patch.raw && patch.last && this.queued + this.parts.length === 0) return this.draw([rawImage(patch)]);
    this.parts.push(decode(patch));
    if (!patch.last) return;
    const picture = Promise.all([Promise.all(this.parts), this.queue]);
    this.parts = [];
    this.queued++;
    this.queue = picture.then(([parts]) => {
      this.queued--;
      this.draw(parts);
    }, this.events.failed);
  }

  stop() {
    this.stopped = true;
  }

  private draw(parts: Decoded[]) {
    if (this.stopped) return;
    for (const { patch, image } of parts) {
      if (image instanceof ImageData) this.context.putImageData(image, patch.x, patch.y);
      else {
        this.context.drawImage(image, patch.x, patch.y);
        image.close();
      }
    }
    this.events.shown();
  }
}
