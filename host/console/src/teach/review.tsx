import { useState } from "preact/hooks";
import { post, send } from "../api/client";
import { navigate } from "../app/router";
import { Button, IconButton } from "../ui/button";
import { confirmDanger, FormDialog, openDialog } from "../ui/dialog";
import { Facts } from "../ui/facts";
import { Field } from "../ui/field";
import { Notice } from "../ui/notice";
import { Section } from "../ui/section";
import { type EditProps, replacing } from "./edit";
import { Checks, Outputs } from "./ending";
import { Parameters } from "./parameters";
import { Prove } from "./prove";
import { Steps } from "./steps";
import { authorOf, type SkillProps, skillPage, skillRoute, Words, type Workflow } from "./workflow";

export function Review(props: SkillProps) {
  // What the owner confirms is what they have read, so a draft that arrives meanwhile does not take its place unasked.
  const [workflow, show] = useState(props.workflow);
  const [edits, setEdits] = useState(0);
  const latest = props.workflow;
  const overtaken = edits === 0 && latest.revision !== workflow.revision && Date.parse(latest.updatedAt) > Date.parse(workflow.updatedAt);

  async function change(method: string, rest: string, body?: object) {
    setEdits((n) => n + 1);
    await send<Workflow>(method, skillRoute(props, rest), body)
      .then(show)
      .finally(() => setEdits((n) => n - 1));
  }
  const parts = {
    computer: props.computer,
    workflow,
    edit: (edit: object) => change("PATCH", "", { expectedRevision: workflow.revision, ...edit }),
  };
  async function confirm() {
    await post(skillRoute(props, "/confirm"), { revision: workflow.revision });
    navigate(skillPage(props));
  }
  const base = workflow.reviewedRevision ? "the revision that you last reviewed" : "the steps as they first were";
  const discard = () =>
    confirmDanger("Discard this draft?", `The skill goes back to ${base}.`, "Discard", () => change("POST", "/discard"));
  return (
    <>
      {workflow.changes.length > 0 && <Remarks tone="accent" title="What this draft changed" lines={workflow.changes} />}
      {!!workflow.uncertainties?.length && <Remarks tone="warn" title="Look closely at these" lines={workflow.uncertainties} />}
      <Description {...parts} />
      <Steps {...parts} />
      <Parameters {...parts} />
      <Checks {...parts} />
      <Outputs {...parts} />
      <Prove key={workflow.revision} computer={props.computer} workflow={workflow} />
      <footer class="card row wrap review-end">
        {overtaken ? (
          <>
            <p class="line-text written" role="alert">
              <strong>There is a newer revision.</strong> <span class="muted">{authorOf(latest)} while you were reading.</span>
            </p>
            <Button kind="primary" onClick={() => show(latest)}>
              Show it
            </Button>
          </>
        ) : (
          <>
            <p class="muted line-text">
              {workflow.reviewed
                ? "This revision is reviewed. A change makes it a draft again."
                : "Once you confirm, you and your agents can run it."}
            </p>
            {!workflow.reviewed && (workflow.changes.length > 0 || workflow.reviewedRevision) && (
              <Button onClick={discard}>Discard draft</Button>
            )}
            <Button kind="primary" icon="check" disabled={workflow.reviewed} onClick={confirm}>
              Confirm review
            </Button>
          </>
        )}
      </footer>
    </>
  );
}

function Remarks({ tone, title, lines }: { tone: "accent" | "warn"; title: string; lines: string[] }) {
  return (
    <Notice tone={tone} icon={tone === "warn" ? "alert" : "edit"} title={title}>
      <ul class="remarks">
        {lines.map((line) => (
          <li key={line}>
            <Words text={line} />
          </li>
        ))}
      </ul>
    </Notice>
  );
}

const texts = [
  ["goal", "Goal"],
  ["procedure", "Procedure"],
  ["expectedResult", "Expected result"],
] as const;

function Description({ workflow, edit }: EditProps) {
  function save(value: (name: string) => string) {
    const uncertainties = value("uncertainties")
      .split(/\r?\n/)
      .filter((line) => line.trim());
    return edit(
      replacing(workflow, { title: value("title"), uncertainties, ...Object.fromEntries(texts.map(([name]) => [name, value(name)])) }),
    );
  }
  const open = () =>
    openDialog(
      <FormDialog title="Description" submit="Save" onSubmit={save}>
        <Field label="Name">
          <input name="title" required defaultValue={workflow.title} />
        </Field>
        {texts.map(([name, label]) => (
          <Field key={name} label={label}>
            <textarea name={name} rows={2} required={name === "goal"} defaultValue={workflow[name]} />
          </Field>
        ))}
        <Field label="Doubts" help="One a line. Remove those that you have settled.">
          <textarea name="uncertainties" rows={2} defaultValue={workflow.uncertainties?.join("\n")} />
        </Field>
      </FormDialog>,
    );
  return (
    <Section title="Description" action={<IconButton icon="edit" label="Edit the description" onClick={open} />}>
      <Facts values={Object.fromEntries(texts.map(([name, label]) => [label, workflow[name]]))} />
    </Section>
  );
}
