import { post } from "../api/client";
import type { Computer } from "../api/types";
import { FormDialog } from "../ui/dialog";
import { Field } from "../ui/field";
import { toast } from "../ui/toast";
import { DisplaySettings } from "./display";
import { attempts, power, runSlowly, Warnings } from "./power";

interface Setting {
  name: string;
  label: string;
  of(computer: Computer): string;
  /** A text field's placeholder, which is the default. */
  example?: string;
  /** A list's values and their labels; the first is the default. */
  options?: Record<string, string>;
}

const settings: Setting[] = [
  {
    name: "network",
    label: "Network",
    options: { offline: "Offline", internet: "Internet", lan: "Internet and LAN" },
    of: (c) => c.network,
  },
  {
    name: "consent",
    label: "Agents need consent",
    options: { auto: "When online", always: "Always", never: "Never" },
    of: (c) => c.consent,
  },
  { name: "cpus", label: "CPUs", example: "up to 4", of: (c) => String(c.cpus) },
  { name: "memory", label: "Memory", example: "4g", of: (c) => memory(c.memoryBytes) },
  { name: "screen", label: "Screen", example: "1280x800", of: (c) => `${c.screen.width}x${c.screen.height}` },
  { name: "timezone", label: "Time zone", example: "UTC", of: (c) => c.timezone },
  { name: "locale", label: "Locale", example: "C.UTF-8", of: (c) => c.locale },
];

const memory = (bytes: number) => (bytes % 2 ** 30 ? `${bytes / 2 ** 20}m` : `${bytes / 2 ** 30}g`);

function Control({ setting: { name, of, example, options }, computer }: { setting: Setting; computer?: Computer }) {
  const value = computer && of(computer);
  if (!options) {
    const number = name === "cpus" && { type: "number", step: "any" };
    return <input name={name} defaultValue={value} placeholder={example} required={!!computer} spellcheck={false} {...number} />;
  }
  return (
    <select name={name}>
      {Object.entries(options).map(([option, label]) => (
        <option key={option} value={option} {...{ defaultSelected: option === value }}>
          {label}
        </option>
      ))}
    </select>
  );
}

function Fields({ computer }: { computer?: Computer }) {
  return (
    <div class="fields">
      {settings.map((setting) => (
        <Field key={setting.name} label={setting.label}>
          <Control setting={setting} computer={computer} />
        </Field>
      ))}
      <Field label="Extra Debian packages">
        <input name="apt" placeholder="jq libreoffice-calc" defaultValue={computer?.apt.join(" ")} spellcheck={false} />
      </Field>
    </div>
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
  if (computer.display) return <DisplaySettings computer={computer} display={computer.display} />;
  const output = attempts.value[computer.computerId]?.output.trim();
  return (
    <FormDialog title={`Settings of ${computer.name}`} submit="Save" onSubmit={save}>
      <Warnings computer={computer} />
      <Fields computer={computer} />
      <label class="row">
        <input type="checkbox" name="replaceImage" />
        <small>Replace its system files if the image changes. The home folder and /workspace are kept.</small>
      </label>
      {computer.state === "running" && (
        <small>A change that its desktop depends on restarts the computer, which closes its programs.</small>
      )}
      {output && <small class="clip mono">{output.split("\n").at(-1)}</small>}
    </FormDialog>
  );
}
