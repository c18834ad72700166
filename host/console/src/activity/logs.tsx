import "./logs.css";
import { useEffect, useState } from "preact/hooks";
import { lines, request, routeOf } from "../api/client";
import { daemonLost } from "../api/events";
import { asFault, type Fault } from "../api/fault";
import { useQuery } from "../api/query";
import type { Computer } from "../api/types";
import type { PageProps } from "../app/pages";
import { parameter, setParameters } from "../app/router";
import { CopyButton } from "../ui/copy";
import { Problem } from "../ui/notice";

interface Channel {
  name: string;
  state?: string;
  exitCode?: number;
}

/** How many characters of a log the page keeps. */
const kept = 200_000;

const describe = ({ name, state, exitCode }: Channel) =>
  state ? `${name} (${state}${exitCode === undefined ? "" : ` ${exitCode}`})` : name;

export function Logs({ computer }: PageProps) {
  const channels = useQuery<Channel[]>(routeOf(computer, "/logs"), ["activity", "computers"]).data ?? [];
  const channel = parameter("channel") || "desktop";
  const { text, fault } = useLog(computer, channel);
  return (
    <>
      <div class="row">
        <select aria-label="Channel" value={channel} onChange={(event) => setParameters({ channel: event.currentTarget.value })}>
          {(channels.some((c) => c.name === channel) ? channels : [{ name: channel }, ...channels]).map((c) => (
            <option key={c.name} value={c.name}>
              {describe(c)}
            </option>
          ))}
        </select>
        <small class="grow">{computer.state !== "running" && "The computer is not running; these are its last lines."}</small>
        <CopyButton text={text ?? ""} label="Copy" />
      </div>
      {fault && <Problem fault={fault} />}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard. */}
      <div class="log" role="log" tabIndex={0}>
        {text === "" ? <p class="muted">Nothing has been written to this channel yet.</p> : <pre>{text}</pre>}
      </div>
    </>
  );
}

/** Follows a channel, and begins again when the computer or the daemon comes back. */
function useLog(computer: Computer, channel: string) {
  const [log, setLog] = useState<{ text?: string; fault?: Fault }>({});
  const path = routeOf(computer, `/logs/${encodeURIComponent(channel)}`, { lines: 1000, follow: true });
  const lost = daemonLost.value;
  useEffect(() => {
    if (lost) return;
    const leaving = new AbortController();
    let text = "";
    let timer = 0;
    async function follow() {
      for await (const { result } of lines<{ text: string }>(await request(path, { signal: leaving.signal }))) {
        text = (text + (result?.text ?? "")).slice(-kept);
        // A job can write far faster than a page can be laid out.
        timer ||= setTimeout(() => {
          timer = 0;
          setLog((old) => ({ ...old, text }));
        }, 50);
      }
    }
    setLog({});
    follow().catch((error) => leaving.signal.aborted || setLog({ text, fault: asFault(error) }));
    return () => {
      leaving.abort();
      clearTimeout(timer);
    };
  }, [path, computer.state, lost]);
  return log;
}
