import { post, remove, routeOf } from "../api/client";
import { useQuery } from "../api/query";
import type { Computer } from "../api/types";
import { address, navigate, pageOf } from "../app/router";
import { Dot } from "../ui/badge";
import { Button, LinkButton } from "../ui/button";
import { confirmDanger, Dialog, FormDialog, openDialog } from "../ui/dialog";
import { Field } from "../ui/field";
import { count, sentence } from "../ui/format";
import { Outline } from "./outline";
import { skillPage, useWorkflows, Words, type Workflow } from "./workflow";

/** How often the steps so far are read. */
const pollMs = 600;

export function StartDialog({ computer, practice }: { computer: Computer; practice?: boolean }) {
  async function start(value: (name: string) => string) {
    await post(routeOf(computer, "/demonstration"), { title: value("title"), goal: value("goal"), video: !!value("video"), practice });
    navigate(pageOf(computer));
  }
  return (
    <FormDialog title={practice ? "Practice task" : "Teach a skill"} submit="Start demonstration" onSubmit={start}>
      <p class="muted">
        {practice
          ? "An offline notes page opens on the computer. Take control, fill in both fields and save the note."
          : "Do the task once on Screen. What you type is not stored: each field becomes a parameter."}
      </p>
      <Field label="Name">
        <input name="title" required defaultValue={practice ? "Save a project note" : ""} placeholder="Enter an invoice" />
      </Field>
      <Field label="Goal">
        <textarea
          name="goal"
          rows={2}
          required
          defaultValue={practice ? "Keep the next step of a project" : ""}
          placeholder="What does the task achieve?"
        />
      </Field>
      <div>
        <label class="row">
          <input type="checkbox" name="video" />
          Record video too
        </label>
        <small>
          Video shows what you type. It lasts 5 minutes at most, stays on this machine, and no agent sees it unless you allow it.
        </small>
      </div>
    </FormDialog>
  );
}

/** Stands above every page while the owner demonstrates. */
export function DemonstrationBar({ computer }: { computer: Computer }) {
  const recording = useWorkflows(computer).data?.find((w) => w.status === "recording");
  return recording ? <Bar key={recording.id} computer={computer} begun={recording} /> : null;
}

function Bar({ computer, begun }: { computer: Computer; begun: Workflow }) {
  const path = routeOf(computer, "/demonstration");
  const { data, error } = useQuery<Workflow>(path, [], pollMs);
  // The last answer for this path may be an earlier demonstration's.
  const soFar = data?.id === begun.id ? data : begun;
  const onScreen = address.value.pathname === pageOf(computer);
  const finish = async () => navigate(skillPage({ computer, workflow: await post<Workflow>(`${path}/finish`) }));
  const cancel = () => confirmDanger("Discard this demonstration?", "Nothing of it is kept.", "Discard", () => remove(path));
  const show = () =>
    openDialog(
      <Dialog title="Steps so far">
        <Outline workflow={soFar} />
      </Dialog>,
    );
  return (
    <section class="notice demonstration" data-tone="bad" aria-label="Demonstration">
      <Dot tone="bad" pulse />
      <div class="demonstration-text">
        <strong class="clip">Recording “{begun.title}”</strong>
        <small class="clip" role="status">
          {error ? (
            sentence(error.message)
          ) : (
            <Words text={soFar.words.at(-1) ?? "Do the task now. Agents cannot see the screen until you finish."} />
          )}
        </small>
      </div>
      <div class="row wrap">
        <Button kind="quiet" onClick={show}>
          {count(soFar.words.length, "step")}
        </Button>
        {!onScreen && <LinkButton href={pageOf(computer)}>Go to Screen</LinkButton>}
        <Button onClick={cancel}>Discard</Button>
        <Button kind="primary" onClick={finish}>
          Finish demonstration
        </Button>
      </div>
    </section>
  );
}
