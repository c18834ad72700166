import type { ComponentChildren } from "preact";
import { routeOf } from "../api/client";
import { useQuery } from "../api/query";
import type { Computer } from "../api/types";
import { pageOf } from "../app/router";
import { Badge, Dot } from "../ui/badge";

export interface Target {
  role?: string;
  name?: string;
  label?: string;
  row?: string;
  selector?: string;
}

export interface Step {
  action: string;
  target?: Target;
  value?: string;
  secret?: string;
  key?: string;
}

export interface Parameter {
  name: string;
  description: string;
}

export interface Plan {
  title: string;
  goal: string;
  procedure?: string;
  expectedResult?: string;
  uncertainties?: string[];
  startUrl?: string;
  parameters: Parameter[];
  optional?: string[];
  steps: Step[];
  checks?: object[];
  outputs?: { name: string }[];
}

export interface Workflow extends Plan {
  id: string;
  revision: string;
  status: "recording" | "draft" | "ready";
  reviewed: boolean;
  author: string;
  updatedAt: string;
  words: string[];
  checkWords: string[];
  outputWords: string[];
  changes: string[];
  reviewedRevision?: string;
  analysisAllowed: boolean;
  analysisRequest: string;
  video: boolean;
}

export interface SkillProps {
  computer: Computer;
  workflow: Workflow;
}

export const useWorkflows = (computer: Computer) => useQuery<Workflow[]>(routeOf(computer, "/workflows"), ["workflows"]);

export const skillRoute = ({ computer, workflow }: SkillProps, rest = "") => routeOf(computer, `/workflows/${workflow.id}${rest}`);

export const skillPage = ({ computer, workflow }: SkillProps, view?: "review" | "try" | "batch") =>
  pageOf(computer, "teach", { skill: workflow.id, view });

export const shortRevision = (revision: string) => revision.slice(0, 8);

export function authorOf({ author }: Workflow): string {
  const own: Record<string, string> = { demonstration: "Demonstrated", import: "Imported", owner: "Edited by you" };
  return Object.hasOwn(own, author) ? String(own[author]) : `Proposed by ${author}`;
}

export function StatusBadge({ workflow }: { workflow: Workflow }) {
  if (workflow.status === "ready") return <Badge tone="good">Reviewed</Badge>;
  if (workflow.status === "draft") return <Badge tone="warn">Needs review</Badge>;
  return (
    <Badge tone="bad">
      <Dot tone="bad" pulse /> Recording
    </Badge>
  );
}

/** A sentence of a workflow, with its parameters marked. */
export function Words({ text }: { text: string }) {
  const parts = text.split(/\{\{([\p{L}\p{M}\p{N}_]*)\}\}/u).map((part, i) => {
    if (i % 2 === 0) return part;
    return part ? <var key={part}>{part}</var> : "{{";
  });
  return <span class="written">{parts}</span>;
}

/** One line of a list of steps: a number or an icon, what it says, and its buttons. */
export function Line({ mark, children, actions }: { mark?: ComponentChildren; children: ComponentChildren; actions?: ComponentChildren }) {
  return (
    <li>
      {mark && <span class="line-mark">{mark}</span>}
      <div class="grow">{children}</div>
      {actions}
    </li>
  );
}
