// The messages of a computer's /screen websocket, which docs/screen.md describes.
import type { FaultBody } from "../api/fault";
import type { Size } from "../api/types";

export interface Point {
  x: number;
  y: number;
}

/** A cursor's picture, and the pixel of it that points. */
export interface Cursor extends Point, Size {
  png: string;
}

export type Modifier = "ctrl" | "shift" | "alt" | "super";

export type Input =
  | ({ kind: "move" } & Point)
  | ({ kind: "buttonDown" | "buttonUp"; button: number; modifiers: Modifier[] } & Point)
  | ({ kind: "wheel"; right: number; down: number; modifiers: Modifier[] } & Point)
  | { kind: "keyDown" | "keyUp"; key: string; modifiers: Modifier[] }
  | { kind: "modifiers"; modifiers: Modifier[] }
  | { kind: "text" | "setClipboard"; text: string }
  | { kind: "release" | "getClipboard" | "awaitCopy" };

export type Mode = "lossless" | "video";

export type Request =
  | { type: "watch"; watch: number; mode: Mode | "off"; offer?: string; kbps?: number }
  | { type: "shown"; watch: number }
  | { type: "take" | "release" }
  | { type: "input"; event: Input };

export type Notice =
  | { type: "screen"; screen: Size }
  | { type: "pointer"; at: Point; cursor?: Cursor; click?: Point }
  | { type: "control"; held?: boolean; error?: FaultBody }
  | { type: "clipboard" | "problem"; text?: string }
  | { type: "answer"; watch: number; text: string }
  | { type: "still"; watch: number }
  | { type: "videoFailed"; watch: number; error: FaultBody }
  | { type: "ended"; error: FaultBody };

/** A rectangle of the screen: a PNG, or RGBA if raw. */
export interface Patch extends Point, Size {
  watch: number;
  /** How many milliseconds the last picture took to be shown. */
  lag: number;
  raw: boolean;
  last: boolean;
  data: Uint8ClampedArray<ArrayBuffer>;
}

export function readPatch(message: ArrayBuffer): Patch {
  const header = new DataView(message);
  const field = (i: number) => header.getUint16(4 + 2 * i);
  return {
    watch: header.getUint32(0),
    x: field(0),
    y: field(1),
    width: field(2),
    height: field(3),
    lag: field(4),
    raw: (field(5) & 1) !== 0,
    last: (field(5) & 2) !== 0,
    data: new Uint8ClampedArray(message, 16),
  };
}

/** The most text that the daemon lets cross at once, in bytes. */
export const textLimit = 512 << 10;
