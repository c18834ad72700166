import { IconButton } from "../ui/button";
import { FormDialog, openDialog } from "../ui/dialog";
import { Field } from "../ui/field";
import { Icon } from "../ui/icon";
import { Menu, MenuItem } from "../ui/menu";
import { Section } from "../ui/section";
import { type EditProps, replacing } from "./edit";
import { Line, type Step, Words } from "./workflow";

type StepProps = EditProps & { step: Step; at: number };

/** What a step's value is, by its action. */
const valueLabels: Record<string, string> = {
  open: "Program",
  navigate: "Address",
  type: "Text",
  select: "Choice",
  upload: "Attachment",
  dialog: "Answer",
  focus_window: "Window",
  switch_tab: "Tab",
};

const targetLabels = { name: "Target's text", label: "Label beside it", row: "Row", selector: "Selector" };

export function Steps(props: EditProps) {
  const { workflow, edit } = props;
  const editStart = () =>
    openDialog(
      <FormDialog title="Where a run begins" submit="Save" onSubmit={(value) => edit({ startUrl: value("url").trim() })}>
        <Field label="Start URL" help="Its query was not recorded: add it if the page needs one. Write {{name}} for a parameter.">
          <input name="url" defaultValue={workflow.startUrl} placeholder="https://example.com/invoices?new=1" />
        </Field>
      </FormDialog>,
    );
  return (
    <Section title="Steps">
      <ol class="lines card" aria-label="Steps">
        <Line mark={<Icon name="globe" />} actions={<IconButton icon="edit" label="Set the start URL" onClick={editStart} />}>
          {workflow.startUrl ? <Words text={`Begin at ${workflow.startUrl}`} /> : <span class="muted">Begin on the screen as it is</span>}
        </Line>
        {workflow.steps.map((step, at) => (
          <Line key={at} mark={at + 1} actions={<StepMenu {...props} step={step} at={at} />}>
            <Words text={workflow.words[at] ?? ""} />
          </Line>
        ))}
      </ol>
    </Section>
  );
}

/** The texts of a step that could become a parameter. */
function fixedTexts({ action, value, target }: Step) {
  return [
    { part: "value", label: valueLabels[action], text: value },
    { part: "row", label: targetLabels.row, text: target?.row },
    { part: "name", label: targetLabels.name, text: target?.name },
  ].filter(({ text }) => text && !/^\{\{[^{}]+\}\}$/.test(text));
}

function StepMenu(props: StepProps) {
  const { workflow, edit, step, at } = props;
  const moveTo = (to: number) => edit(replacing(workflow, { steps: workflow.steps.toSpliced(at, 1).toSpliced(to, 0, step) }));
  return (
    <Menu label={`Change step ${at + 1}`}>
      <MenuItem icon="edit" onClick={() => openDialog(<EditStep {...props} />)}>
        Edit
      </MenuItem>
      {fixedTexts(step).length > 0 && (
        <MenuItem icon="plus" onClick={() => openDialog(<MakeParameter {...props} />)}>
          Make a parameter
        </MenuItem>
      )}
      {at > 0 && (
        <MenuItem icon="up" onClick={() => moveTo(at - 1)}>
          Move up
        </MenuItem>
      )}
      {at < workflow.steps.length - 1 && (
        <MenuItem icon="down" onClick={() => moveTo(at + 1)}>
          Move down
        </MenuItem>
      )}
      <MenuItem icon="trash" danger onClick={() => edit({ removeSteps: [at + 1] })}>
        Remove
      </MenuItem>
    </Menu>
  );
}

function EditStep({ workflow, edit, step, at }: StepProps) {
  const [part, label] = step.secret
    ? ["secret", "Stored secret"]
    : step.action === "key"
      ? ["key", "Key"]
      : ["value", valueLabels[step.action]];
  const targetParts = Object.entries(targetLabels) as [keyof typeof targetLabels, string][];
  function save(value: (name: string) => string) {
    const target = step.target && { ...step.target, ...Object.fromEntries(targetParts.map(([name]) => [name, value(name)])) };
    const changed = { ...step, target, ...(label && { [part]: value("main").replaceAll("\r\n", "\n") }) };
    return edit(replacing(workflow, { steps: workflow.steps.with(at, changed) }));
  }
  return (
    <FormDialog title={`Step ${at + 1}`} submit="Save" onSubmit={save}>
      <p class="muted">
        <Words text={workflow.words[at] ?? ""} />
      </p>
      {label && (
        <Field label={label}>
          <textarea name="main" rows={1} defaultValue={step.secret ?? step.key ?? step.value} />
        </Field>
      )}
      {step.target && (
        <div class="fields">
          {targetParts.map(([name, title]) => (
            <Field key={name} label={title}>
              <input name={name} defaultValue={step.target?.[name]} />
            </Field>
          ))}
        </div>
      )}
      <small>Write {"{{name}}"} where a parameter's value belongs.</small>
    </FormDialog>
  );
}

function MakeParameter({ edit, step, at }: StepProps) {
  const save = (value: (name: string) => string) => edit({ parameterize: [{ step: at + 1, part: value("part"), name: value("name") }] });
  return (
    <FormDialog title="Make a parameter" submit="Save" onSubmit={save}>
      <Field label="Parameter's name" help="A new name, or that of a parameter whose value belongs here too.">
        <input name="name" required placeholder="customer" />
      </Field>
      <Field label="In place of">
        <select name="part">
          {fixedTexts(step).map(({ part, label, text }) => (
            <option key={part} value={part}>
              {label}: {text}
            </option>
          ))}
        </select>
      </Field>
    </FormDialog>
  );
}
