import { useState } from "preact/hooks";
import { Calls } from "../activity/calls";
import { post, routeOf } from "../api/client";
import { useImage } from "../api/image";
import { useQuery } from "../api/query";
import type { Activity, Computer } from "../api/types";
import { pageOf } from "../app/router";
import { Pinned } from "../teach/pinned";
import { Button, LinkButton } from "../ui/button";
import { CopyButton } from "../ui/copy";
import { confirmDanger, Dialog, FormDialog, openDialog } from "../ui/dialog";
import { Field } from "../ui/field";
import { count, duration, sentence } from "../ui/format";
import { Notice, Problem } from "../ui/notice";
import { Section } from "../ui/section";
import { Ago } from "../ui/time";
import { TaskReview } from "./review";
import { canBeChecked, isOpen, type Task, TaskBadges, Verdict } from "./task";

interface Props {
  computer: Computer;
  task: Task;
}

/** How many of a task's latest calls are shown here. Activity has them all. */
const shownCalls = 50;

const reports = { success: "reports success", failure: "reports failure", uncertain: "is not sure of the result" };

export function TaskDetail({ computer, task }: Props) {
  const cancel = () =>
    confirmDanger("Cancel this task?", "The agent's running call is stopped, and it cannot start the task again.", "Cancel task", () =>
      post(routeOf(computer, `/tasks/${task.id}/cancel`)),
    );
  return (
    <article class="task">
      <a class="task-back" href={pageOf(computer, "tasks")}>
        ‹ All tasks
      </a>
      <header class="stack tight">
        <h2 class="written">{task.goal}</h2>
        <div class="row wrap">
          <TaskBadges task={task} />
          <small class="grow">
            Assigned to {task.connection} <Ago at={task.createdAt} />
            {task.attempts > 1 && ` · ${count(task.attempts, "attempt")}`}
            {task.startedAt && task.endedAt && ` · took ${duration(Date.parse(task.endedAt) - Date.parse(task.startedAt))}`}
          </small>
          {task.state === "running" && (
            <LinkButton icon="screen" href={pageOf(computer)}>
              Watch
            </LinkButton>
          )}
          {isOpen(task) && <Button onClick={cancel}>Cancel task</Button>}
        </div>
      </header>
      {task.state === "interrupted" && task.interruption && <Notice tone="warn" icon="alert" title={sentence(task.interruption)} />}
      {task.workflow && <Pinned computer={computer} pinned={task.workflow} />}
      {task.expectedResult && (
        <Section title="Expected result">
          <p class="written">{task.expectedResult}</p>
        </Section>
      )}
      {task.request && isOpen(task) && task.state !== "running" && (
        <Section title={`Paste this to the agent that uses ${task.connection}`}>
          <pre class="task-request">{task.request}</pre>
          <div>
            <CopyButton kind="primary" text={task.request} label="Copy request" />
          </div>
        </Section>
      )}
      {task.outcome && (
        <Section title={`The agent ${reports[task.outcome]}`}>
          <blockquote class="written">{task.summary}</blockquote>
        </Section>
      )}
      {task.attempts > 0 && (
        <Section title="Review of its actions">
          <TaskReview computer={computer} task={task} />
        </Section>
      )}
      {canBeChecked(task) && <Check key={task.checkedAt} computer={computer} task={task} />}
      {task.screenType && <FinalScreen computer={computer} task={task} />}
      {task.attempts > 0 && <TaskCalls computer={computer} task={task} />}
    </article>
  );
}

function Check({ computer, task }: Props) {
  const [changing, setChanging] = useState(false);
  const mark = (verdict: string, reason?: string) => post(routeOf(computer, `/tasks/${task.id}/check`), { verdict, reason });
  const reject = () =>
    openDialog(
      <FormDialog title="Reject this result" submit="Mark rejected" kind="danger" onSubmit={(value) => mark("rejected", value("reason"))}>
        <Field label="Reason">
          <textarea name="reason" rows={3} required placeholder="What is wrong or missing?" />
        </Field>
      </FormDialog>,
    );
  return (
    <section class="card padded row wrap task-check">
      <div class="task-check-text">
        <h3>Your check</h3>
        {task.verdict ? (
          <p class="written">
            <Verdict verdict={task.verdict} /> {task.reason} <small>{task.checkedAt && <Ago at={task.checkedAt} />}</small>
          </p>
        ) : (
          <p class="muted">Look at the result yourself, then give your verdict.</p>
        )}
      </div>
      {task.verdict && !changing ? (
        <Button onClick={() => setChanging(true)}>Change</Button>
      ) : (
        <div class="row">
          <Button kind="primary" icon="check" onClick={() => mark("checked")}>
            Mark checked
          </Button>
          <Button icon="close" onClick={reject}>
            Mark rejected
          </Button>
        </div>
      )}
    </section>
  );
}

function FinalScreen({ computer, task }: Props) {
  const { url, error } = useImage(routeOf(computer, `/tasks/${task.id}/screen`));
  const picture = () => <img class="picture" src={url} alt="The screen as the agent left it" />;
  const enlarge = () =>
    openDialog(
      <Dialog title="Final screen" wide>
        {picture()}
      </Dialog>,
    );
  return (
    <Section title="Final screen">
      {error && <Problem fault={error} />}
      {url && (
        <button type="button" class="task-screen" aria-label="Enlarge the final screen" onClick={enlarge}>
          {picture()}
        </button>
      )}
    </Section>
  );
}

function TaskCalls({ computer, task }: Props) {
  const { data: calls, error } = useQuery<Activity[]>(routeOf(computer, "/activity", { task: task.id, limit: shownCalls }), ["activity"]);
  return (
    <Section title="Calls">
      {error && <Problem fault={error} />}
      {calls?.length === shownCalls && <a href={pageOf(computer, "activity", { task: task.id })}>See the earlier ones in Activity</a>}
      {calls && <Calls rows={calls.toReversed()} oneActor />}
    </Section>
  );
}
