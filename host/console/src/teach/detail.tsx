import { post, remove } from "../api/client";
import { navigate, pageOf, parameter } from "../app/router";
import { Button, LinkButton } from "../ui/button";
import { Snippet } from "../ui/copy";
import { confirmDanger, Dialog, openDialog } from "../ui/dialog";
import { Menu, MenuItem } from "../ui/menu";
import { Prose } from "../ui/notice";
import { Section } from "../ui/section";
import { Ago } from "../ui/time";
import { Analysis } from "./analysis";
import { BatchView } from "./batch";
import { Outline } from "./outline";
import { Review } from "./review";
import { TryView } from "./try";
import { authorOf, type SkillProps, StatusBadge, shortRevision, skillPage, skillRoute } from "./workflow";

export function SkillDetail(props: SkillProps) {
  const { computer, workflow } = props;
  const runs = new Map([
    ["try", TryView],
    ["batch", BatchView],
  ]);
  const View = parameter("view") === "review" ? Review : workflow.reviewed && runs.get(parameter("view"));
  const deleteIt = () =>
    confirmDanger("Delete this skill?", "Its video, and the record of which rows it has run, go with it.", "Delete", async () => {
      await remove(skillRoute(props));
      navigate(pageOf(computer, "teach"), { replace: true });
    });
  return (
    <article class="task">
      <a class={View ? undefined : "task-back"} href={View ? skillPage(props) : pageOf(computer, "teach")}>
        {View ? "‹ Back to the skill" : "‹ All skills"}
      </a>
      <header class="stack tight">
        <div class="row">
          <h2 class="written grow">{workflow.title}</h2>
          <Menu label="More for this skill">
            <MenuItem icon="edit" onClick={() => navigate(skillPage(props, "review"))}>
              Edit
            </MenuItem>
            <MenuItem icon="trash" danger onClick={deleteIt}>
              Delete
            </MenuItem>
          </Menu>
        </div>
        <div class="row wrap">
          <StatusBadge workflow={workflow} />
          <small title={workflow.revision}>
            Revision {shortRevision(workflow.revision)} · {workflow.reviewed ? "Updated" : authorOf(workflow)}{" "}
            <Ago at={workflow.updatedAt} />
          </small>
        </div>
      </header>
      {View ? <View {...props} /> : <Overview {...props} />}
    </article>
  );
}

function Overview(props: SkillProps) {
  const { workflow } = props;
  return (
    <>
      <p class="written">{workflow.goal}</p>
      {workflow.reviewed ? (
        <div class="row wrap">
          <LinkButton kind="primary" icon="play" href={skillPage(props, "try")}>
            Try with new inputs
          </LinkButton>
          {workflow.parameters.length > 0 && (
            <LinkButton icon="grid" href={skillPage(props, "batch")}>
              Run a CSV file
            </LinkButton>
          )}
          <Button icon="download" onClick={() => exportSkill(props)}>
            Export SKILL.md
          </Button>
        </div>
      ) : (
        <section class="card padded row wrap task-check">
          <div class="task-check-text">
            <h3>Your review</h3>
            <p class="muted">Nothing runs until you have read the steps and confirmed them.</p>
          </div>
          <LinkButton kind="primary" href={skillPage(props, "review")}>
            Review updated proposal
          </LinkButton>
        </section>
      )}
      <Section title="Steps">
        <Outline workflow={workflow} />
      </Section>
      <Analysis {...props} />
    </>
  );
}

async function exportSkill(props: SkillProps) {
  const { dir, files } = await post<{ dir: string; files: Record<string, string> }>(skillRoute(props, "/export"));
  const command = `computer-mcp teach export ${props.workflow.id} --name ${props.computer.name} --dir .claude/skills`;
  openDialog(
    <Dialog title="Exported" wide>
      <div class="stack">
        <Section title="SKILL.md and workflow.json are in this folder">
          <Snippet text={dir} label="folder" />
          <Prose text="It is pinned to this computer and this revision. Import its `workflow.json` to bring it to another computer." />
        </Section>
        <Section title="To put it into a project's skills">
          <Snippet text={command} label="command" />
        </Section>
        <Section title="SKILL.md">
          <pre class="task-request">{files["SKILL.md"]}</pre>
        </Section>
      </div>
    </Dialog>,
  );
}
