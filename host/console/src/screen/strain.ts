import type { Patch } from "./protocol";

/** How long strain must last before video is worth its loss of sharpness. */
const lastingMs = 2000;
/** A picture that takes longer than this to be shown feels slow. */
const slowMs = 150;
/** Lossless pictures above this rate, as of a film, cost more than an encoder does. */
const heavyKbps = 40_000;
/** Below this rate so little changes that video would not help, however slow the link. */
const lightKbps = 250;

/** Judges from the lossless pictures whether video would serve better. */
export class Strain {
  private since = performance.now();
  private bytes = 0;
  private pictures = 0;
  private slow = 0;

  /** Notes a patch. It returns the bitrate to ask of video, once that is the better choice. */
  note(patch: Patch): number | undefined {
    this.bytes += patch.data.length;
    if (!patch.last) return;
    this.pictures++;
    if (patch.lag > slowMs) this.slow++;
    const elapsed = performance.now() - this.since;
    if (elapsed < lastingMs) return;
    const kbps = (8 * this.bytes) / elapsed;
    // One large picture, such as the first, is slow without meaning that more will follow.
    const lagging = this.slow > Math.max(1, this.pictures / 2) && kbps > lightKbps;
    this.since += elapsed;
    this.bytes = this.pictures = this.slow = 0;
    // A link that lags was full, so what it carried is what it can.
    return lagging || kbps > heavyKbps ? Math.round(0.6 * kbps) : undefined;
  }
}
