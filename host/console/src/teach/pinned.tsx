import type { Computer } from "../api/types";
import type { Task } from "../tasks/task";
import { Badge } from "../ui/badge";
import { Facts } from "../ui/facts";
import { Section } from "../ui/section";
import { shortRevision, skillPage, useWorkflows } from "./workflow";

/** The skill that a task is to run, for the task's page. */
export function Pinned({ computer, pinned }: { computer: Computer; pinned: NonNullable<Task["workflow"]> }) {
  const workflows = useWorkflows(computer).data;
  const workflow = workflows?.find((w) => w.id === pinned.id);
  return (
    <Section title="Skill">
      <p class="row wrap">
        {workflow && (
          <a class="written" href={skillPage({ computer, workflow })}>
            {workflow.title}
          </a>
        )}
        <span class="muted" title={pinned.revision}>
          Pinned to revision {shortRevision(pinned.revision ?? "")}
        </span>
        {workflows && workflow?.revision !== pinned.revision && <Badge tone="warn">{workflow ? "Changed since" : "Deleted"}</Badge>}
      </p>
      <Facts values={pinned.inputs ?? {}} />
    </Section>
  );
}
