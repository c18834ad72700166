import { post } from "../api/client";
import type { Computer } from "../api/types";
import { FormDialog } from "../ui/dialog";
import { Field } from "../ui/field";
import { toast } from "../ui/toast";
import { attempts, power, runSlowly, Warnings } from "./power";

const settings = [
  { name: "screen", label: "Screen", example: "1280x800", of: (c: Computer) => `${c.screen.width}x${c.screen.height}` },
  { name: "network", label: "Network", example: "offline", of: (c: Computer) => c.network },
  { name: "cpus", label: "CPUs", example: "up to 4", of: (c: Computer) => String(c.cpus) },
  { name: "memory", label: "Memory", example: "4g", of: (c: Computer) => memory(c.memoryBytes) },
  { name: "timezone", label: "Time zone", example: "UTC", of: (c: Computer) => c.timezone },
  { name: "locale", label: "Locale", example: "C.UTF-8", of: (c: Computer) => c.locale },
];

const memory = (bytes: number) => (bytes % 2 ** 30 ? `${bytes / 2 ** 20}m` : `${bytes / 2 ** 30}g`);

function Fields({ computer }: { computer?: Computer }) {
  return (
    <>
      <div class="fields">
        {settings.map(({ name, label, example, of }) => (
          <Field key={name} label={label}>
            <input
              name={name}
              defaultValue={computer && of(computer)}
              placeholder={example}
              required={!!computer}
              spellcheck={false}
              {...(name === "cpus" && { type: "number", step: "any" })}
            />
          </Field>
        ))}
      </div>
      <Field label="Extra Debian packages" help="Separated by spaces, such as: jq libreoffice-calc">
        <input name="apt" defaultValue={computer?.apt.join(" ")} spellcheck={false} />
      </Field>
    </>
  );
}

/** What the form asks for, less what is already so. */
function changeOf(value: (name: string) => string, computer?: Computer) {
  const change: Record<string, unknown> = {};
  for (const { name, of } of settings) {
    const typed = value(name).trim();
    if (typed && typed !== (computer && of(computer))) change[name] = name === "cpus" ? Number(typed) : typed;
  }
  const [had, wanted] = [computer?.apt ?? [], value("apt").match(/[^\s,]+/g) ?? ([] as string[])];
  return { ...change, apt: wanted.filter((name) => !had.includes(name)), removeApt: had.filter((name) => !wanted.includes(name)) };
}

export function NewComputer({ first }: { first: boolean }) {
  async function create(value: (name: string) => string) {
    const computer = await post<Computer>("/v1/computers", { name: value("name").trim(), ...changeOf(value) });
    void power(computer, "start");
  }
  return (
    <FormDialog title="New computer" submit="Create and start" onSubmit={create}>
      <Field label="Name" help="Letters, digits, dots, hyphens and underscores.">
        <input name="name" required defaultValue={first ? "main" : ""} spellcheck={false} />
      </Field>
      <Fields />
    </FormDialog>
  );
}

export function Settings({ computer }: { computer: Computer }) {
  async function save(value: (name: string) => string) {
    await runSlowly(computer, "PATCH", "", { ...changeOf(value, computer), replaceImage: value("replaceImage") !== "" });
    toast(`Saved the settings of ${computer.name}.`);
  }
  const output = attempts.value[computer.computerId]?.output.trim();
  return (
    <FormDialog title={`Settings of ${computer.name}`} submit="Save" onSubmit={save}>
      <Warnings computer={computer} />
      <Fields computer={computer} />
      <label class="row">
        <input type="checkbox" name="replaceImage" />
        <small>Replace its system files if the image changes. The home folder and /workspace are kept.</small>
      </label>
      {computer.state === "running" && <small>Saving a change restarts the computer, which closes its programs.</small>}
      {output && <small class="clip mono">{output.split("\n").at(-1)}</small>}
    </FormDialog>
  );
}
