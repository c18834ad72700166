import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import { get } from "./client";
import { onChange } from "./events";
import { asFault, type Fault } from "./fault";

/** The least time between two reads of one path, so that an open page does not slow a busy agent. A costly read adds to it. */
const pauseMs = 150;
const longestPauseMs = 1000;
/** How many answers are remembered, so that going back to a page shows it at once. */
const remembered = 40;

const answers = new Map<string, unknown>();

export interface Loaded<T> {
  /** Undefined until the first answer. */
  data?: T;
  error?: Fault;
  reload(): void;
}

/** Reads a GET route, and reads it again whenever the daemon says that one of the topics changed, or every so often while in view. */
export function useQuery<T>(path: string | undefined, topics: string[] = [], everyMs?: number): Loaded<T> {
  const [, redraw] = useState({});
  const query = useMemo(() => (path === undefined ? undefined : newQuery<T>(path, () => redraw({}))), [path]);
  const watched = topics.join();
  // A plain effect would wait for a frame to be painted first.
  useLayoutEffect(() => {
    if (!query) return;
    query.reload();
    return onChange((changes) => {
      if (!changes || changes.some((change) => watched.split(",").includes(change.topic) && query.concerns(change.computerId)))
        query.reload();
    });
  }, [query, watched]);
  useEffect(() => {
    if (!everyMs) return;
    const timer = setInterval(() => document.hidden || query?.reload(), everyMs);
    return () => clearInterval(timer);
  }, [query, everyMs]);
  return query ?? { reload() {} };
}

function newQuery<T>(path: string, redraw: () => void) {
  let reading = false;
  let stale = false;
  const query = {
    data: answers.get(path) as T | undefined,
    error: undefined as Fault | undefined,
    concerns: (computerId?: string) => !computerId || !path.startsWith("/v1/computers/") || path.includes(computerId),
    async reload() {
      stale = true;
      if (reading) return;
      reading = true;
      while (stale) {
        stale = false;
        const began = performance.now();
        await read();
        redraw();
        await new Promise((resolve) => setTimeout(resolve, Math.min(pauseMs + 4 * (performance.now() - began), longestPauseMs)));
      }
      reading = false;
    },
  };
  async function read() {
    try {
      query.data = await get<T>(path);
      query.error = undefined;
      answers.delete(path);
      answers.set(path, query.data);
      for (const old of [...answers.keys()].slice(0, -remembered)) answers.delete(old);
    } catch (error) {
      const fault = asFault(error);
      // A lost daemon has its own banner, and what was last known stays on the page.
      if (fault.code === "unreachable" && query.data !== undefined) return;
      query.error = fault;
      query.data = undefined;
      answers.delete(path);
    }
  }
  return query;
}
