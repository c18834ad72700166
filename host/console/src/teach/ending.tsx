import { useEffect, useState } from "preact/hooks";
import { post, routeOf } from "../api/client";
import { asFault, Fault } from "../api/fault";
import type { Computer } from "../api/types";
import { Button, IconButton } from "../ui/button";
import { FormDialog, openDialog } from "../ui/dialog";
import { Field, Segmented } from "../ui/field";
import { Problem } from "../ui/notice";
import { Section } from "../ui/section";
import { type EditProps, replacing } from "./edit";
import { type Picture, pictureURL } from "./stop";
import { Line, Words } from "./workflow";

interface ListProps {
  noun: string;
  title: string;
  lines: string[];
  /** What they are for, shown while there are none. */
  purpose: string;
  add(): void;
  drop(at: number): Promise<void>;
}

function List({ noun, title, lines, purpose, add, drop }: ListProps) {
  const action = (
    <Button kind="quiet" icon="plus" onClick={add}>
      Add {noun}
    </Button>
  );
  return (
    <Section title={title} action={action}>
      <ul class="lines card" aria-label={title}>
        {lines.map((words, at) => (
          <Line key={words} actions={<IconButton icon="trash" label={`Remove ${noun} ${at + 1}`} onClick={() => drop(at)} />}>
            <Words text={words} />
          </Line>
        ))}
        {lines.length === 0 && <li class="muted">{purpose}</li>}
      </ul>
    </Section>
  );
}

export function Checks(props: EditProps) {
  const { workflow, edit } = props;
  return (
    <List
      noun="check"
      title="Checks"
      lines={workflow.checkWords}
      purpose="A check must hold after the last step, or the run stops."
      add={() => openDialog(<AddCheck {...props} />)}
      drop={(at) => edit(replacing(workflow, { checks: workflow.checks?.toSpliced(at, 1) }))}
    />
  );
}

export function Outputs(props: EditProps) {
  const { workflow, edit } = props;
  return (
    <List
      noun="output"
      title="Outputs"
      lines={workflow.outputWords}
      purpose="An output is text that each run brings back, such as a confirmation number."
      add={() => openDialog(<AddOutput {...props} />)}
      drop={(at) => edit(replacing(workflow, { outputs: workflow.outputs?.toSpliced(at, 1) }))}
    />
  );
}

const checkKinds = [
  { value: "text_present", label: "Text present", field: "Text" },
  { value: "element_present", label: "Element present", field: "Element's name" },
  { value: "file_exists", label: "File exists", field: "Path" },
];

function AddCheck({ edit }: EditProps) {
  const [kind, setKind] = useState("text_present");
  const save = (text: string) => edit({ checks: [kind === "element_present" ? { kind, target: { name: text } } : { kind, text }] });
  return (
    <FormDialog title="Add check" submit="Save" onSubmit={(value) => save(value("text"))}>
      <Segmented label="Kind" value={kind} options={checkKinds} onChange={setKind} />
      <Field label={checkKinds.find((k) => k.value === kind)?.field ?? ""} help="Write {{name}} where a parameter's value belongs.">
        <input name="text" required />
      </Field>
    </FormDialog>
  );
}

/** A screenshot, since an element is named by a point in its pixels. */
async function screenshot(computer: Computer): Promise<string> {
  const { content } = await post<{ content: [{ text: string }, Picture?] }>(routeOf(computer, "/tools/desktop_screenshot"), {});
  if (!content[1]) throw new Fault(JSON.parse(content[0].text));
  return pictureURL(content[1]);
}

function AddOutput({ computer, edit }: EditProps) {
  const [screen, setScreen] = useState<{ url?: string; fault?: Fault }>({});
  const [mark, setMark] = useState<{ point: { x: number; y: number }; left: string; top: string }>();
  useEffect(() => {
    screenshot(computer).then(
      (url) => setScreen({ url }),
      (error) => setScreen({ fault: asFault(error) }),
    );
  }, []);
  function pick(event: MouseEvent, image: HTMLImageElement) {
    const [across, down] = [event.offsetX / image.clientWidth, event.offsetY / image.clientHeight];
    const point = { x: Math.floor(across * image.naturalWidth), y: Math.floor(down * image.naturalHeight) };
    setMark({ point, left: `${100 * across}%`, top: `${100 * down}%` });
  }
  function save(value: (name: string) => string) {
    const where = mark ? { point: mark.point } : { selector: value("selector") };
    return edit({ outputs: [{ name: value("name"), pattern: value("pattern"), ...where }] });
  }
  return (
    <FormDialog title="Add output" submit="Save" wide onSubmit={save}>
      <div class="output-fields">
        <Field label="Name">
          <input name="name" required placeholder="confirmation" />
        </Field>
        <Field label="Pattern, to keep a part">
          <input name="pattern" placeholder="No\. (\d+)" />
        </Field>
        <Field label="Selector, in place of a click">
          <input name="selector" required={!mark} placeholder="#confirmation" onInput={() => setMark(undefined)} />
        </Field>
      </div>
      <p class="muted">This is the screen now. Click the text that a run should bring back.</p>
      {screen.fault && <Problem fault={screen.fault} />}
      {screen.url && (
        <div class="output-picker">
          {/* biome-ignore lint/a11y/useKeyWithClickEvents: the selector's field is the keyboard's way. */}
          <img class="picture" src={screen.url} alt="The screen now" onClick={(event) => pick(event, event.currentTarget)} />
          {mark && <span style={{ left: mark.left, top: mark.top }} />}
        </div>
      )}
    </FormDialog>
  );
}
