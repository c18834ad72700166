import type { Computer } from "../api/types";
import { Dot } from "../ui/badge";

const states = {
  running: { label: "Running", tone: "good" },
  starting: { label: "Starting", tone: "accent" },
  stopped: { label: "Stopped", tone: "neutral" },
  unknown: { label: "Not answering", tone: "warn" },
} as const;

/** A computer's state in a few words, with who has control of it. */
export function stateLabel({ state, lease }: Computer, holder = lease.holder): string {
  if (state !== "running" || !lease.held) return states[state].label;
  return lease.owner ? "You have control" : `${holder} has control`;
}

export const StateDot = ({ computer }: { computer: Computer }) => (
  <Dot tone={states[computer.state].tone} pulse={computer.state === "starting"} />
);
