import { routeOf } from "../api/client";
import { useQuery } from "../api/query";
import type { Computer } from "../api/types";
import { Badge, Dot } from "../ui/badge";

export interface Task {
  id: string;
  connection: string;
  goal: string;
  expectedResult?: string;
  workflow?: { id: string; revision?: string; inputs?: Record<string, string> };
  request?: string;
  state: keyof typeof states;
  attempts: number;
  createdAt: string;
  startedAt?: string;
  endedAt?: string;
  interruption?: string;
  outcome?: "success" | "failure" | "uncertain";
  summary?: string;
  screenType?: string;
  verdict?: "checked" | "rejected";
  reason?: string;
  checkedAt?: string;
}

// A reported success is not green: only the owner's check is.
const states = {
  queued: { label: "Queued", tone: "neutral" },
  running: { label: "Running", tone: "accent" },
  reported_success: { label: "Reported success", tone: "accent" },
  failed: { label: "Failed", tone: "bad" },
  interrupted: { label: "Interrupted", tone: "warn" },
  cancelled: { label: "Cancelled", tone: "neutral" },
} as const;

export const useTasks = (computer: Computer) => useQuery<Task[]>(routeOf(computer, "/tasks"), ["tasks"]);

/** Whether an agent may still work on it. */
export const isOpen = (task: Task) =>
  task.state === "queued" || task.state === "running" || (task.state === "interrupted" && !task.verdict);

export const canBeChecked = (task: Task) => task.attempts > 0 && task.state !== "queued" && task.state !== "running";

export function TaskBadges({ task }: { task: Task }) {
  const { label, tone } = states[task.state];
  return (
    <>
      <Badge tone={task.verdict ? "neutral" : tone}>
        {task.state === "running" && <Dot tone="accent" pulse />}
        {label}
      </Badge>
      {task.verdict && <Verdict verdict={task.verdict} />}
    </>
  );
}

export const Verdict = ({ verdict }: { verdict: "checked" | "rejected" }) =>
  verdict === "checked" ? <Badge tone="good">Checked</Badge> : <Badge tone="bad">Rejected</Badge>;

/** How many reports wait for the owner's check, for the sidebar. */
export function AwaitingCheck({ computer }: { computer: Computer }) {
  const waiting = useTasks(computer).data?.filter((task) => task.outcome && canBeChecked(task) && !task.verdict).length;
  return waiting ? (
    <span class="nav-count" title="Waiting for your check">
      {waiting}
    </span>
  ) : null;
}
