import { pageOf } from "../app/router";
import { useSecrets } from "../secrets/page";
import { Badge } from "../ui/badge";
import { FormDialog, openDialog } from "../ui/dialog";
import { Field } from "../ui/field";
import { Menu, MenuItem } from "../ui/menu";
import { Section } from "../ui/section";
import { type EditProps, replacing } from "./edit";
import { Line, type Parameter } from "./workflow";

type ParameterProps = EditProps & Parameter;

export function Parameters(props: EditProps) {
  const { parameters, optional } = props.workflow;
  if (parameters.length === 0) return null;
  return (
    <Section title="Parameters">
      <ul class="lines card" aria-label="Parameters">
        {parameters.map((p) => (
          <Line key={p.name} actions={<ParameterMenu {...props} {...p} />}>
            <var>{p.name}</var> <span class="muted written">{p.description}</span> {optional?.includes(p.name) && <Badge>Optional</Badge>}
          </Line>
        ))}
      </ul>
    </Section>
  );
}

function ParameterMenu(props: ParameterProps) {
  const { workflow, edit, name } = props;
  const { optional = [] } = workflow;
  const isOptional = optional.includes(name);
  const toggle = () =>
    edit(replacing(workflow, { optional: isOptional ? optional.filter((other) => other !== name) : [...optional, name] }));
  return (
    <Menu label={`Change ${name}`}>
      <MenuItem onClick={() => openDialog(<Rename {...props} />)}>Rename</MenuItem>
      <MenuItem onClick={toggle}>{isOptional ? "Make it required" : "Make it optional"}</MenuItem>
      <MenuItem onClick={() => openDialog(<Fix {...props} />)}>Use a fixed value</MenuItem>
      <MenuItem onClick={() => openDialog(<UseSecret {...props} />)}>Use a stored secret</MenuItem>
    </Menu>
  );
}

function Rename({ workflow, edit, name, description }: ParameterProps) {
  function save(value: (name: string) => string) {
    const parameters = workflow.parameters.map((p) => (p.name === name ? { name, description: value("description") } : p));
    return edit({ ...replacing(workflow, { parameters }), rename: { [name]: value("name") } });
  }
  return (
    <FormDialog title={`Rename ${name}`} submit="Save" onSubmit={save}>
      <Field label="Name" help="It is also the heading of its column in a CSV file.">
        <input name="name" required defaultValue={name} />
      </Field>
      <Field label="Description">
        <input name="description" defaultValue={description} />
      </Field>
    </FormDialog>
  );
}

function Fix({ edit, name }: ParameterProps) {
  return (
    <FormDialog title={`A fixed value for ${name}`} submit="Save" onSubmit={(value) => edit({ fix: { [name]: value("value") } })}>
      <Field label="Value" help="It is stored and exported with the skill, and agents can read it. For a password, use a stored secret.">
        <input name="value" />
      </Field>
    </FormDialog>
  );
}

function UseSecret({ computer, edit, name }: ParameterProps) {
  const secrets = useSecrets(computer).data;
  return (
    <FormDialog title={`A stored secret for ${name}`} submit="Save" onSubmit={(value) => edit({ secrets: { [name]: value("secret") } })}>
      <Field label="Secret" help="The skill keeps only its name.">
        <select name="secret" required>
          {secrets?.map((secret) => (
            <option key={secret.name}>{secret.name}</option>
          ))}
        </select>
      </Field>
      {secrets?.length === 0 && (
        <p class="muted">
          There are none yet. Store one under <a href={pageOf(computer, "secrets")}>Secrets</a>.
        </p>
      )}
    </FormDialog>
  );
}
