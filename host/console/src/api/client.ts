import { Fault, type FaultBody, unreachable } from "./fault";
import { token } from "./token";

export type Query = Record<string, string | number | boolean | undefined>;

/** Adds a query to a path, leaving out what is empty. */
export function withQuery(path: string, query: Query = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  return given.length ? `${path}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}` : path;
}

/** The path of one of a computer's routes. It goes by id, since a name can pass to another computer. */
export const routeOf = (computer: { computerId: string }, rest = "", query?: Query) =>
  withQuery(`/v1/computers/${computer.computerId}${rest}`, query);

/** Sends a request with the token, and throws a Fault unless it succeeds. */
export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const sent = token.peek();
  const headers = new Headers(init.headers);
  if (sent) headers.set("Authorization", `Bearer ${sent}`);
  const response = await fetch(path, { ...init, headers }).catch((error) => {
    throw init.signal?.aborted ? error : unreachable();
  });
  if (response.ok) return response;
  // A refused link says nothing about the token that this browser already has.
  if (response.status === 401 && token.peek() === sent && path !== "/v1/console/sign-in") token.value = null;
  throw new Fault(await response.json());
}

export const withBody = (method: string, body: unknown, accept = "application/json"): RequestInit =>
  body === undefined
    ? { method, headers: { Accept: accept } }
    : { method, headers: { Accept: accept, "Content-Type": "application/json" }, body: JSON.stringify(body) };

export async function send<T>(method: string, path: string, body?: unknown): Promise<T> {
  const response = await request(path, withBody(method, body));
  return response.status === 204 ? (undefined as T) : response.json();
}

export const get = <T>(path: string) => send<T>("GET", path);
export const post = <T>(path: string, body?: unknown) => send<T>("POST", path, body);
export const remove = <T>(path: string) => send<T>("DELETE", path);

/** Reads an answer that is one JSON value a line. A line that holds an error is thrown. */
export async function* lines<T>(response: Response): AsyncGenerator<{ output?: string; result?: T }> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const chunk = await reader?.read().catch(() => Promise.reject(unreachable()));
    if (!chunk || chunk.done) return;
    const whole = (rest + chunk.value).split("\n");
    rest = whole.pop() ?? "";
    for (const text of whole) {
      const line: { output?: string; result?: T; error?: FaultBody } = JSON.parse(text);
      if (line.error) throw new Fault(line.error);
      yield line;
    }
  }
}

/** Calls a route that may take minutes, and passes on what it prints meanwhile. */
export async function slow<T>(method: string, path: string, body: unknown, onOutput: (text: string) => void): Promise<T> {
  for await (const { output, result } of lines<T>(await request(path, withBody(method, body, "application/x-ndjson")))) {
    if (result) return result;
    onOutput(output ?? "");
  }
  throw unreachable();
}

/** Streams a file from disk, telling of each further stretch of bytes sent, which fetch cannot do. */
export function putFile<T = unknown>(path: string, file: File, signal: AbortSignal, onSent: (bytes: number) => void): Promise<T> {
  return new Promise((resolve, reject) => {
    const xhr = new XMLHttpRequest();
    const abort = () => xhr.abort();
    let sent = 0;
    xhr.open("PUT", path);
    xhr.responseType = "json";
    xhr.setRequestHeader("Authorization", `Bearer ${token.peek()}`);
    xhr.upload.onprogress = ({ loaded }) => {
      onSent(loaded - sent);
      sent = loaded;
    };
    xhr.onloadend = () => {
      signal.removeEventListener("abort", abort);
      const broken = {
        error: "unavailable",
        message: "the upload broke off",
        hint: "Check that the computer runs and has room, then try again.",
      };
      if (xhr.status >= 200 && xhr.status < 300) resolve(xhr.response);
      else reject(new Fault(xhr.response ?? broken));
    };
    signal.addEventListener("abort", abort);
    xhr.send(file);
  });
}

/** Opens a websocket. It can carry no header, so the token goes as a subprotocol. */
export function openSocket(path: string): WebSocket {
  const socket = new WebSocket(`ws://${location.host}${path}`, ["computer-mcp", `bearer.${token.peek()}`]);
  socket.binaryType = "arraybuffer";
  return socket;
}

/** Has the browser save a GET route's answer, streaming it to disk with its own progress. */
export async function download(path: string) {
  const link = document.createElement("a");
  link.href = (await post<{ url: string }>("/v1/console/tickets", { path })).url;
  link.download = "";
  link.click();
}
