import "./consent.css";
import { useEffect, useState } from "preact/hooks";
import { post, routeOf } from "../api/client";
import type { Computer } from "../api/types";
import { Dot } from "../ui/badge";
import { Button } from "../ui/button";
import { count } from "../ui/format";
import { Notice } from "../ui/notice";

interface Props {
  computer: Computer;
}

/** Lets every agent act again, or for the next ten minutes where consent is required. */
function Allow({ computer, kind }: Props & { kind?: "primary" }) {
  return (
    <Button kind={kind} onClick={() => post(routeOf(computer, "/allow"), {})}>
      {computer.permission.required ? "Allow for 10 minutes" : "Resume"}
    </Button>
  );
}

/** It stays after a stop, since the owner may have allowed or assigned something since. */
export function StopAgents({ computer, label = "Stop" }: Props & { label?: string }) {
  return (
    <Button
      icon="stop"
      data-stop
      aria-label="Stop agent input"
      title="Halt all agent input at once"
      onClick={() => post(routeOf(computer, "/deny"))}
    >
      {label}
    </Button>
  );
}

/** The sidebar's account of whether agents may act. */
export function AgentInput({ computer }: Props) {
  const { required, halted, windows } = computer.permission;
  const left = useSecondsUntil(Math.max(0, ...windows.map((w) => (w.connectionId || !w.until ? 0 : Date.parse(w.until)))));
  const some = new Set(windows.flatMap((w) => w.connectionId ?? [])).size;
  const allowed = !halted && (!required || left > 0);
  let state = some ? `Allowed for ${count(some, "connection")}` : "Needs your consent";
  if (halted && !some) state = "Stopped by you";
  else if (allowed) state = required ? `Allowed for ${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}` : "Allowed";
  return (
    <section class="card agent-input" aria-label="Agent input">
      <div class="row">
        <Dot tone={halted && !some ? "bad" : allowed ? "good" : "warn"} />
        <div class="grow">
          <strong>Agent input</strong>
          <small>{state}</small>
        </div>
      </div>
      {!allowed && <Allow computer={computer} />}
      <StopAgents computer={computer} />
    </section>
  );
}

export function HaltedNotice({ computer }: Props) {
  if (!computer.permission.halted) return null;
  return (
    <Notice tone="bad" icon="stop">
      <div class="row wrap halted">
        <p>
          <strong>Agent input is stopped on {computer.name}.</strong>{" "}
          <span class="muted">Only what you allow or assign after the stop can act.</span>
        </p>
        <Allow computer={computer} kind="primary" />
      </div>
    </Notice>
  );
}

function useSecondsUntil(time: number): number {
  const [, redraw] = useState({});
  const left = Math.max(0, Math.ceil((time - Date.now()) / 1000));
  useEffect(() => {
    if (left === 0) return;
    const timer = setTimeout(() => redraw({}), 1000);
    return () => clearTimeout(timer);
  });
  return left;
}
