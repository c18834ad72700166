import "./page.css";
import { post, routeOf } from "../api/client";
import { useQuery } from "../api/query";
import type { Computer, Connection } from "../api/types";
import type { PageProps } from "../app/pages";
import { navigate, pageOf, parameter } from "../app/router";
import { useConnections } from "../connect/connections";
import { Button, LinkButton } from "../ui/button";
import { FormDialog, openDialog } from "../ui/dialog";
import { Empty } from "../ui/empty";
import { Field } from "../ui/field";
import { Problem } from "../ui/notice";
import { Page } from "../ui/page";
import { Ago } from "../ui/time";
import { TaskDetail } from "./detail";
import { type Task, TaskBadges, useTasks } from "./task";

export function TasksPage({ computer }: PageProps) {
  const { data: tasks, error } = useTasks(computer);
  const workers = useConnections(computer).data?.filter((c) => c.access === "work" && !c.revokedAt);
  const asked = parameter("task");
  const listed = asked ? tasks?.find((task) => task.id === asked) : tasks?.[0];
  // A task that was assigned a moment ago may not be in the list yet.
  const unlisted = useQuery<Task>(asked && tasks && !listed ? routeOf(computer, `/tasks/${encodeURIComponent(asked)}`) : undefined, [
    "tasks",
  ]);
  const shown = listed ?? unlisted.data;
  const next =
    workers &&
    (workers.length > 0 ? (
      <Button kind="primary" icon="plus" onClick={() => openDialog(<Assign computer={computer} workers={workers} />)}>
        Assign task
      </Button>
    ) : (
      <LinkButton kind="primary" icon="plug" href={pageOf(computer, "connect")}>
        Connect an agent
      </LinkButton>
    ));
  return (
    <Page title="Tasks" lead="An agent reports; you give the verdict." actions={!!tasks?.length && next}>
      {error && <Problem fault={error} />}
      {tasks?.length === 0 && workers && (
        <Empty
          icon="tasks"
          title="No tasks yet"
          text={
            workers.length > 0
              ? "Assign a goal and the result you expect, then paste the request to your agent."
              : "A task goes to a connection with work access, so make one of those first."
          }
        >
          {next}
        </Empty>
      )}
      {!!tasks?.length && (
        <div class="tasks" data-chosen={!!asked}>
          <nav class="card" aria-label="Tasks">
            {tasks.map((task) => (
              <a key={task.id} href={pageOf(computer, "tasks", { task: task.id })} aria-current={task === shown}>
                <strong class="written">{task.goal}</strong>
                <small class="clip">
                  {task.connection} · <Ago at={task.createdAt} />
                </small>
                <span class="row">
                  <TaskBadges task={task} />
                </span>
              </a>
            ))}
          </nav>
          {shown && <TaskDetail key={shown.id} computer={computer} task={shown} />}
          {unlisted.error && <Problem fault={unlisted.error} />}
        </div>
      )}
    </Page>
  );
}

function Assign({ computer, workers }: { computer: Computer; workers: Connection[] }) {
  async function assign(value: (name: string) => string) {
    const asked = { connection: value("connection"), goal: value("goal"), expectedResult: value("expectedResult") };
    const task = await post<Task>(routeOf(computer, "/tasks"), asked);
    navigate(pageOf(computer, "tasks", { task: task.id }));
  }
  return (
    <FormDialog title="Assign task" submit="Assign" onSubmit={assign}>
      <Field label="Goal">
        <textarea name="goal" rows={4} required placeholder="What should the agent do?" />
      </Field>
      <Field label="Expected result" help="What you will look for when you check it.">
        <textarea name="expectedResult" rows={2} />
      </Field>
      <Field label="Connection">
        <select name="connection">
          {workers.map((worker) => (
            <option key={worker.connectionId} value={worker.connectionId}>
              {worker.label}
            </option>
          ))}
        </select>
      </Field>
    </FormDialog>
  );
}
