import "./power.css";
import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { routeOf, slow } from "../api/client";
import { asFault, type Fault } from "../api/fault";
import type { Computer } from "../api/types";
import { Button } from "../ui/button";
import { Empty } from "../ui/empty";
import { Notice, Problem, Prose } from "../ui/notice";
import { Page } from "../ui/page";

interface Attempt {
  output: string;
  fault?: Fault;
}

/** The starts that this page asked for, by computer, so that their output and failure outlive a change of page. */
export const attempts = signal<Record<string, Attempt | undefined>>({});

const keptOutput = 20_000;

/** Sends a request that may build and start a computer, and keeps what it prints. */
export async function runSlowly(computer: Computer, method: string, rest: string, body: object = {}) {
  const keep = (attempt?: Attempt) => {
    attempts.value = { ...attempts.value, [computer.computerId]: attempt };
  };
  let output = "";
  keep({ output });
  try {
    await slow(method, routeOf(computer, rest), body, (text) => {
      output = (output + text).slice(-keptOutput);
      keep({ output });
    });
    keep(undefined);
  } catch (error) {
    keep(method === "POST" ? { output, fault: asFault(error) } : undefined);
    throw error;
  }
}

/** Forgets the failed starts of computers that have since started some other way. */
export function forgetFailures(computers: Computer[]) {
  for (const { computerId, state } of computers) {
    if (state === "running" && attempts.peek()[computerId]?.fault) attempts.value = { ...attempts.peek(), [computerId]: undefined };
  }
}

/** Starts or restarts a computer. A failure is shown wherever its state is. */
export const power = (computer: Computer, verb: "start" | "restart") => runSlowly(computer, "POST", `/${verb}`).catch(() => {});

export function Warnings({ computer }: { computer: Computer }) {
  return computer.warnings.map((warning) => (
    <Notice key={warning} tone="warn" icon="alert">
      <Prose text={warning} />
    </Notice>
  ));
}

/** Says why a computer cannot be used just now, and offers the way on. */
export function PowerState({ computer }: { computer: Computer }) {
  const attempt = attempts.value[computer.computerId];
  const output = (attempt?.output || computer.progress)?.trim();
  const log = output && (
    <div class="build-log">
      <pre>{output}</pre>
    </div>
  );
  if (computer.state === "starting") {
    return (
      <Empty
        icon="spinner"
        title={`Starting ${computer.name}`}
        text="This takes a moment, or a few minutes when its image has to be built."
      >
        {log}
      </Empty>
    );
  }
  const stopped = computer.state === "stopped";
  return (
    <Empty
      icon={stopped ? "power" : "alert"}
      title={`${computer.name} ${stopped ? "is stopped" : "does not answer"}`}
      text={
        stopped ? "Its files and its browser's logins are kept. Start it to go on." : "Its files are kept. A restart may bring it back."
      }
    >
      <Button kind="primary" icon={stopped ? "play" : "refresh"} onClick={() => power(computer, stopped ? "start" : "restart")}>
        {stopped ? "Start" : "Restart"}
      </Button>
      {attempt?.fault && <Problem fault={attempt.fault} />}
      {attempt?.fault && log}
      <Warnings computer={computer} />
    </Empty>
  );
}

export function NotRunning({ title, computer, actions }: { title: string; computer: Computer; actions?: ComponentChildren }) {
  return (
    <Page title={title} actions={actions}>
      <PowerState computer={computer} />
    </Page>
  );
}
