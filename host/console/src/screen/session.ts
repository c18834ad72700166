import { batch, signal } from "@preact/signals";
import { openSocket } from "../api/client";
import { Fault } from "../api/fault";
import type { Size } from "../api/types";
import { toastFault } from "../ui/toast";
import { Painter } from "./painter";
import { Peer } from "./peer";
import { type Cursor, type Input, type Mode, type Notice, type Point, type Request, readPatch, textLimit } from "./protocol";
import { Strain } from "./strain";

export type Choice = Mode | "auto";

/** One viewer of one computer: its socket, which it reopens by itself, its picture, and its control. */
export class Session {
  readonly screen = signal<Size>();
  /** The mode of the picture on show, once there is one. */
  readonly showing = signal<Mode>();
  /** False while the picture is not being kept up to date. */
  readonly live = signal(false);
  /** Why the daemon ended the last connection. */
  readonly fault = signal<Fault>();
  /** Why the view fell back from video. */
  readonly videoFault = signal<string>();
  readonly held = signal(false);
  readonly pointer = signal<Point>();
  readonly cursor = signal<Cursor>();
  /** An agent's latest click, with a number of its own. */
  readonly click = signal<Point & { serial: number }>();
  /** Gets the computer's clipboard, once. It is set by the gesture that asks for it. */
  onClipboard?: (text: string) => void;

  private socket?: WebSocket;
  private surfaces?: { context: CanvasRenderingContext2D; video: HTMLVideoElement };
  private watchId = 0;
  private painter?: Painter;
  private strain?: Strain;
  private peer?: Peer;
  private failures = 0;
  private retry?: number;
  private answered?: () => void;

  constructor(
    private readonly path: string,
    private choice: Choice,
  ) {}

  /** Shows the screen on these elements until the returned function is called. */
  attach(canvas: HTMLCanvasElement, video: HTMLVideoElement): () => void {
    const context = canvas.getContext("2d", { alpha: false });
    if (!context) throw new Error("this browser cannot draw on a canvas");
    this.surfaces = { context, video };
    const rewatch = () => this.watchChosen();
    document.addEventListener("visibilitychange", rewatch);
    this.connect();
    return () => {
      document.removeEventListener("visibilitychange", rewatch);
      clearTimeout(this.retry);
      this.disconnect();
    };
  }

  choose(choice: Choice) {
    this.choice = choice;
    this.videoFault.value = undefined;
    this.watchChosen();
  }

  /** Takes or releases control, and resolves once the daemon has answered. */
  control(type: "take" | "release"): Promise<void> {
    return new Promise((resolve) => {
      this.answered = resolve;
      if (!this.send({ type })) resolve();
    });
  }

  /** Sends the owner's input, and returns whether it went. */
  input(event: Input): boolean {
    if ("text" in event && new Blob([event.text]).size > textLimit) {
      toastFault(new Fault({ error: "too_large", message: "the text is too long to send", hint: "Upload it as a file, under Files." }));
      return false;
    }
    return this.held.peek() && this.send({ type: "input", event });
  }

  private send(request: Request): boolean {
    if (this.socket?.readyState !== WebSocket.OPEN) return false;
    this.socket.send(JSON.stringify(request));
    return true;
  }

  private connect() {
    this.socket = openSocket(this.path);
    this.socket.onmessage = ({ data }) => (typeof data === "string" ? this.hear(JSON.parse(data)) : this.paint(data));
    this.socket.onclose = () => this.reconnect();
  }

  private disconnect() {
    this.endWatch();
    if (this.socket) this.socket.onmessage = this.socket.onclose = null;
    this.socket?.close();
    this.socket = undefined;
    this.held.value = this.live.value = false;
    this.answered?.();
  }

  private reconnect() {
    if (!this.socket) return;
    this.disconnect();
    this.retry = setTimeout(() => this.connect(), Math.min(100 * 2 ** this.failures++, 2000));
  }

  private endWatch() {
    this.watchId++;
    // The last frame of video stays in view until the next picture comes.
    if (this.surfaces && this.showing.peek() === "video") {
      const { context, video } = this.surfaces;
      context.drawImage(video, 0, 0, context.canvas.width, context.canvas.height);
      this.showing.value = "lossless";
    }
    this.painter?.stop();
    this.peer?.stop();
    this.painter = this.peer = this.strain = undefined;
  }

  private watchChosen() {
    this.watch(this.choice === "video" && !this.videoFault.peek() ? "video" : "lossless");
  }

  private watch(mode: Mode, kbps?: number) {
    this.endWatch();
    if (!this.surfaces || this.socket?.readyState !== WebSocket.OPEN) return;
    const watch = this.watchId;
    if (document.hidden) {
      this.send({ type: "watch", watch, mode: "off" });
    } else if (mode === "video") {
      this.live.value = false;
      this.peer = new Peer(this.surfaces.video, {
        offer: (offer) => this.send({ type: "watch", watch, mode, offer, kbps }),
        playing: () => this.show(mode),
        failed: (why) => this.fallBack(why),
      });
    } else {
      if (this.choice === "auto" && !this.videoFault.peek()) this.strain = new Strain();
      this.painter = new Painter(this.surfaces.context, {
        shown: () => this.send({ type: "shown", watch }) && this.show(mode),
        failed: () => this.reconnect(),
      });
      this.send({ type: "watch", watch, mode });
    }
  }

  private show(mode: Mode) {
    this.failures = 0;
    batch(() => {
      this.showing.value = mode;
      this.live.value = true;
      this.fault.value = undefined;
    });
  }

  private fallBack(why: string) {
    this.videoFault.value = why;
    this.watch("lossless");
  }

  private paint(message: ArrayBuffer) {
    const patch = readPatch(message);
    if (patch.watch !== this.watchId) return;
    this.painter?.add(patch);
    const kbps = this.strain?.note(patch);
    if (kbps) this.watch("video", kbps);
  }

  private hear(notice: Notice) {
    if ("watch" in notice && notice.watch !== this.watchId) return;
    switch (notice.type) {
      case "screen": {
        const canvas = this.surfaces?.context.canvas;
        // Setting a size clears the canvas, even if it is the same.
        if (canvas && (canvas.width !== notice.screen.width || canvas.height !== notice.screen.height))
          Object.assign(canvas, notice.screen);
        this.screen.value = notice.screen;
        return this.watchChosen();
      }
      case "pointer":
        return batch(() => {
          this.pointer.value = notice.at;
          if (notice.cursor) this.cursor.value = notice.cursor;
          if (notice.click) this.click.value = { ...notice.click, serial: (this.click.peek()?.serial ?? 0) + 1 };
        });
      case "control":
        this.held.value = notice.held === true;
        if (notice.error) toastFault(new Fault(notice.error));
        return this.answered?.();
      case "clipboard":
        this.onClipboard?.(notice.text ?? "");
        this.onClipboard = undefined;
        return;
      case "problem":
        return toastFault(new Error(notice.text));
      case "answer":
        return this.peer?.answer(notice.text);
      case "still":
        return this.choice === "auto" ? this.watch("lossless") : undefined;
      case "videoFailed":
        return this.fallBack(notice.error.message);
      case "ended":
        this.fault.value = new Fault(notice.error);
    }
  }
}
