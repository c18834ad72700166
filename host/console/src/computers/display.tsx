import type { Computer } from "../api/types";
import { FormDialog } from "../ui/dialog";
import { Field } from "../ui/field";
import { toast } from "../ui/toast";
import { runSlowly, Warnings } from "./power";

const groups = {
  terminal: "Terminal tools, with which an agent can do all that you can, past every guard",
  files: "File tools, in a workspace of the computer's own",
  browser: "Browser tools, in a Chromium of the computer's own",
};

const without = (list: string[], others: string[]) => list.filter((entry) => !others.includes(entry));

/** The settings of a computer that is the owner's own desktop. */
export function DisplaySettings({ computer, display }: { computer: Computer; display: NonNullable<Computer["display"]> }) {
  async function save(value: (name: string) => string) {
    const lines = (name: string) => value(name).match(/\S.*\S|\S/g) ?? [];
    const [tools, guarded, blocked] = [Object.keys(groups).filter(value), lines("guarded"), lines("blocked")];
    await runSlowly(computer, "PATCH", "", {
      tools: without(tools, display.tools),
      removeTools: without(display.tools, tools),
      guard: without(guarded, display.guarded),
      unguard: without(display.guarded, guarded),
      block: without(blocked, display.blocked),
      unblock: without(display.blocked, blocked),
    });
    toast(`Saved the settings of ${computer.name}.`);
  }
  return (
    <FormDialog title={`Settings of ${computer.name}`} submit="Save" onSubmit={save}>
      <Warnings computer={computer} />
      <p class="muted">
        This is your own desktop, on {display.name}. Agents always need your consent to act. Push the pointer into a corner to stop them.
      </p>
      {Object.entries(groups).map(([group, label]) => (
        <label key={group} class="row">
          <input type="checkbox" name={group} defaultChecked={display.tools.includes(group)} />
          <small>{label}</small>
        </label>
      ))}
      <Field label="Windows that get no keys or clicks" help="One a line: a class, a program, or title: and part of a title.">
        <textarea name="guarded" rows={5} defaultValue={display.guarded.join("\n")} spellcheck={false} />
      </Field>
      <Field label="Windows that stop all input while they have the keyboard">
        <textarea name="blocked" rows={2} defaultValue={display.blocked.join("\n")} spellcheck={false} />
      </Field>
    </FormDialog>
  );
}
