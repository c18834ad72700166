import type { Computer } from "../api/types";
import type { Plan, Workflow } from "./workflow";

/** What the parts of the review share. An edit is refused if the workflow is no longer the one shown. */
export interface EditProps {
  computer: Computer;
  workflow: Workflow;
  edit(change: object): Promise<void>;
}

/** An edit that replaces some parts of the plan. */
export function replacing(workflow: Workflow, parts: Partial<Plan>): { plan: Plan } {
  const { title, goal, procedure, expectedResult, uncertainties, startUrl, parameters, optional, steps, checks, outputs } = workflow;
  return {
    plan: { title, goal, procedure, expectedResult, uncertainties, startUrl, parameters, optional, steps, checks, outputs, ...parts },
  };
}
