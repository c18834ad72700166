import "@xterm/xterm/css/xterm.css";
import { FitAddon } from "@xterm/addon-fit";
import { Terminal } from "@xterm/xterm";
import { openSocket, withQuery } from "../api/client";
import { Fault, type FaultBody } from "../api/fault";
import { toastFault } from "../ui/toast";

export interface Ending {
  exitCode?: number;
  error?: Fault;
}

/** The first byte of the message that holds what the shell printed before this page came. */
const replay = 3;
/** Output that waits to be drawn beyond this is dropped, oldest first. It is far more than the scrollback holds. */
const backlogBytes = 2 << 20;
/** Pasted text goes in pieces that the daemon accepts. */
const inputBytes = 32 << 10;
const retryMs = 1000;

const theme = {
  background: "#111318",
  foreground: "#e2e5ec",
  cursor: "#91a7ff",
  selectionBackground: "#3b5bdb88",
  black: "#282d37",
  red: "#ff8787",
  green: "#69db9c",
  yellow: "#f2c96b",
  blue: "#8aa4ff",
  magenta: "#d9a2f5",
  cyan: "#66d4e0",
  white: "#d5d9e2",
  brightBlack: "#7b8494",
  brightRed: "#ffa8a8",
  brightGreen: "#96ecb9",
  brightYellow: "#ffe09a",
  brightBlue: "#a9bcff",
  brightMagenta: "#e9c3fb",
  brightCyan: "#99e6ee",
  brightWhite: "#ffffff",
};

function openTerminal(element: HTMLElement, leaving: AbortSignal): Terminal {
  const fontFamily = getComputedStyle(element).getPropertyValue("--mono");
  const terminal = new Terminal({ theme, fontFamily, fontSize: 13, lineHeight: 1.2, scrollback: 5000 });
  const fit = new FitAddon();
  terminal.loadAddon(fit);
  // The guest may neither put links on this page (8) nor reach the clipboard (52).
  for (const code of [8, 52]) terminal.parser.registerOscHandler(code, () => true);
  terminal.attachCustomKeyEventHandler((event) => {
    const [leave, copy] = [event.shiftKey && event.key === "Escape", event.ctrlKey && event.shiftKey && event.code === "KeyC"];
    if (event.type !== "keydown" || (!leave && !copy)) return true;
    event.preventDefault();
    if (leave) element.closest("main")?.focus();
    else if (terminal.hasSelection()) navigator.clipboard.writeText(terminal.getSelection()).catch(toastFault);
    return false;
  });
  terminal.open(element);
  fit.fit();
  terminal.focus();
  const observer = new ResizeObserver(() => requestAnimationFrame(() => leaving.aborted || fit.fit()));
  observer.observe(element);
  leaving.addEventListener("abort", () => {
    observer.disconnect();
    terminal.dispose();
  });
  return terminal;
}

/** Shows a shell in the element until it ends or the caller leaves. A broken connection is made again. */
export function attach(element: HTMLElement, route: string, leaving: AbortSignal, onEnd: (ending: Ending) => void) {
  const terminal = openTerminal(element, leaving);
  let socket: WebSocket;
  let ended = false;
  let replaying = false;
  let drawing = false;
  const backlog: Uint8Array[] = [];
  let waiting = 0;

  function draw() {
    const message = backlog.shift();
    drawing = message !== undefined;
    // Questions in replayed output were answered long ago, and must not be answered again.
    replaying = message?.[0] === replay;
    if (!message || leaving.aborted) return;
    waiting -= message.length;
    if (replaying) terminal.reset();
    terminal.write(message.subarray(1), draw);
  }

  function receive({ data }: MessageEvent<string | ArrayBuffer>) {
    if (typeof data === "string") {
      const { exitCode, error }: { exitCode?: number; error?: FaultBody } = JSON.parse(data);
      // The daemon, or its link to the computer, went away; the shell may well live on.
      ended = error?.error !== "outcome_unknown" && error?.error !== "cancelled";
      if (ended) onEnd({ exitCode, error: error && new Fault(error) });
      return;
    }
    backlog.push(new Uint8Array(data));
    for (waiting += data.byteLength; waiting > backlogBytes && backlog.length > 1; ) waiting -= backlog.shift()?.length ?? 0;
    if (!drawing) draw();
  }

  const send = (data: string | Uint8Array<ArrayBuffer>) => socket.readyState === WebSocket.OPEN && socket.send(data);
  const sendSize = () => send(JSON.stringify({ resize: { cols: terminal.cols, rows: terminal.rows } }));
  function sendKeys(keys: Uint8Array<ArrayBuffer>) {
    for (let at = 0; !replaying && at < keys.length; at += inputBytes) send(keys.subarray(at, at + inputBytes));
  }

  function connect() {
    if (ended || leaving.aborted) return;
    socket = openSocket(withQuery(route, { cols: terminal.cols, rows: terminal.rows }));
    socket.onopen = sendSize;
    socket.onmessage = receive;
    socket.onclose = () => setTimeout(connect, retryMs);
  }

  terminal.onData((text) => sendKeys(new TextEncoder().encode(text)));
  terminal.onBinary((text) => sendKeys(Uint8Array.from(text, (character) => character.charCodeAt(0))));
  terminal.onResize(sendSize);
  leaving.addEventListener("abort", () => socket.close());
  connect();
}
