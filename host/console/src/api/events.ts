import { effect, signal } from "@preact/signals";
import { get, openSocket } from "./client";
import { token } from "./token";

export interface Change {
  topic: string;
  computerId?: string;
}

/** Gets what has changed, or nothing when anything may have. */
type Listener = (changes?: Change[]) => void;

const listeners = new Set<Listener>();

/** True while the daemon cannot be reached. */
export const daemonLost = signal(false);

export function onChange(listener: Listener): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Keeps the events websocket open for as long as the browser is signed in. */
export function watchEvents() {
  effect(() => {
    if (!token.value) return;
    let socket: WebSocket;
    let timer: number;
    let failures = 0;
    const connect = () => {
      socket = openSocket("/v1/events");
      socket.onmessage = (message) => {
        const changes: Change[] = JSON.parse(message.data);
        failures = 0;
        daemonLost.value = false;
        // The first message is empty, and anything may have happened before it.
        for (const listener of listeners) listener(changes.length ? changes : undefined);
      };
      socket.onclose = retry;
    };
    // A plain request goes first: it tells a refused token from a lost daemon, and browsers delay websockets that keep failing.
    const retry = () => {
      daemonLost.value = failures > 1;
      const mine = () => socket.onclose !== null;
      timer = setTimeout(
        () =>
          get("/v1/daemon").then(
            () => mine() && connect(),
            () => mine() && retry(),
          ),
        Math.min(100 * 2 ** failures++, 1000),
      );
    };
    connect();
    return () => {
      clearTimeout(timer);
      socket.onclose = null;
      socket.close();
    };
  });
}
