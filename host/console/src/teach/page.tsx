import "./page.css";
import { useRef } from "preact/hooks";
import { post, routeOf } from "../api/client";
import type { PageProps } from "../app/pages";
import { navigate, pageOf, parameter } from "../app/router";
import { picked } from "../files/drop";
import { Button } from "../ui/button";
import { openDialog } from "../ui/dialog";
import { Empty } from "../ui/empty";
import { count } from "../ui/format";
import { Problem } from "../ui/notice";
import { Page } from "../ui/page";
import { Ago } from "../ui/time";
import { toastFault } from "../ui/toast";
import { StartDialog } from "./demonstration";
import { SkillDetail } from "./detail";
import { StatusBadge, skillPage, useWorkflows, type Workflow } from "./workflow";

export function TeachPage({ computer }: PageProps) {
  const { data, error } = useWorkflows(computer);
  const file = useRef<HTMLInputElement>(null);
  const skills = data?.filter((w) => w.status !== "recording");
  const asked = parameter("skill");
  const shown = asked ? skills?.find((w) => w.id === asked) : skills?.[0];
  const recording = skills?.length !== data?.length;

  async function importFile(input: HTMLInputElement) {
    const text = await picked(input)[0]?.file?.text();
    if (text !== undefined) navigate(skillPage({ computer, workflow: await post<Workflow>(routeOf(computer, "/workflows"), { text }) }));
  }
  const start = (practice: boolean) => () => openDialog(<StartDialog key={practice} computer={computer} practice={practice} />);
  const actions = (
    <div class="row wrap">
      <Button kind="quiet" icon="upload" title="Add an exported workflow.json" onClick={() => file.current?.click()}>
        Import
      </Button>
      <Button disabled={recording} onClick={start(true)}>
        Practice task
      </Button>
      <Button kind={skills?.length ? "plain" : "primary"} icon="plus" disabled={recording} onClick={start(false)}>
        Teach a skill
      </Button>
    </div>
  );
  return (
    <Page title="Teach & skills" lead="Show a task once; it then runs with new inputs and no model." actions={!!skills?.length && actions}>
      <input
        ref={file}
        id="import"
        type="file"
        accept=".json"
        hidden
        onChange={(event) => importFile(event.currentTarget).catch(toastFault)}
      />
      {error && <Problem fault={error} />}
      {skills?.length === 0 && (
        <Empty
          icon="teach"
          title="No skills yet"
          text="Do a task once on Screen, review the steps that were learned, and run them again with new inputs."
        >
          {actions}
        </Empty>
      )}
      {!!skills?.length && (
        <div class="tasks skills" data-chosen={!!shown && !!asked}>
          <nav class="card" aria-label="Skills">
            {skills.map((w) => (
              <a key={w.id} href={pageOf(computer, "teach", { skill: w.id })} aria-current={w === shown}>
                <strong class="written">{w.title}</strong>
                <small class="clip">
                  {count(w.steps.length, "step")} · <Ago at={w.updatedAt} />
                </small>
                <span class="row">
                  <StatusBadge workflow={w} />
                </span>
              </a>
            ))}
          </nav>
          {shown && <SkillDetail key={shown.id} computer={computer} workflow={shown} />}
        </div>
      )}
    </Page>
  );
}
