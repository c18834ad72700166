import { signal } from "@preact/signals";
import { useRef, useState } from "preact/hooks";
import { picked, useDrop } from "../files/drop";
import { Badge } from "../ui/badge";
import { Button, IconButton } from "../ui/button";
import { confirmDanger, FormDialog, openDialog } from "../ui/dialog";
import { Empty } from "../ui/empty";
import { Field } from "../ui/field";
import { count } from "../ui/format";
import { Notice, Problem } from "../ui/notice";
import { type Column, Table } from "../ui/table";
import { toastFault } from "../ui/toast";
import { type Row, readBase64, Sheet } from "./rows";
import { Displaces, mustTake, Stop } from "./stop";
import { type SkillProps, skillRoute } from "./workflow";

type SheetProps = SkillProps & { sheet: Sheet };

const pageRows = 25;
/** How many rows that wait for a decision are put to the owner at a time. */
const askedRows = 3;

const states = {
  completed: { label: "Completed", tone: "good" },
  stopped: { label: "Stopped", tone: "warn" },
  unknown: { label: "Unknown", tone: "bad" },
  pending: { label: "Pending", tone: "neutral" },
} as const;

/** Each revision's file. A batch goes on while the owner watches it on Screen. */
const sheets = signal<Record<string, Sheet>>({});

export function BatchView(props: SkillProps) {
  const { revision, parameters } = props.workflow;
  const input = useRef<HTMLInputElement>(null);
  const sheet = sheets.value[revision];
  async function load(file?: File) {
    if (!file) return;
    const loaded = new Sheet(file.name, skillRoute(props, "/batches"), revision, await readBase64(file));
    sheets.value = { ...sheets.value, [revision]: loaded };
    await loaded.check();
  }
  useDrop((items) => items.then(([first]) => load(first?.file)).catch(toastFault));
  const choose = () => input.current?.click();
  const columns = parameters.map((p) => `\`${p.name}\``).join(", ");
  return (
    <>
      <input
        ref={input}
        id="rows"
        type="file"
        accept=".csv,.tsv,.txt"
        hidden
        onChange={(event) => load(picked(event.currentTarget)[0]?.file).catch(toastFault)}
      />
      {sheet ? (
        <Progress {...props} sheet={sheet} choose={choose} />
      ) : (
        <Empty
          icon="grid"
          title="One run for each row"
          text={`The file needs the columns ${columns}. Every row is checked before any runs, and a finished row never runs twice.`}
        >
          <Button kind="primary" icon="upload" onClick={choose}>
            Choose a CSV file
          </Button>
        </Empty>
      )}
    </>
  );
}

function Progress({ choose, ...props }: SheetProps & { choose(): void }) {
  const { computer, sheet } = props;
  sheet.version.value;
  const total = sheet.rows.length;
  const [completed, left] = [sheet.count("completed"), sheet.count("pending") + sheet.count("stopped")];
  const idle = sheet.state === "idle";
  const running = sheet.state === "running" || sheet.state === "pausing";
  const begun = sheet.count("pending") < total;
  const stopped = sheet.rows[(sheet.summary.row ?? 0) - 1];
  const run = (again?: boolean) => void sheet.run({ take: mustTake(computer), again });
  const again = () =>
    confirmDanger("Run every row again?", `All ${count(total, "row")} will be entered once more.`, "Run again", async () => run(true));
  let status =
    begun || running ? `${completed.toLocaleString()} of ${count(total, "row")} completed` : `${count(total, "row")} checked, none run yet`;
  if (total === 0) status = idle ? "Nothing was run" : "Checking every row";
  return (
    <>
      <section class="card padded stack batch" aria-label="Batch">
        <div class="row wrap">
          <div class="task-check-text">
            <h3 class="written">{sheet.name}</h3>
            <p class="muted" role="status">
              {status}
            </p>
          </div>
          {!running && (
            <Button kind="quiet" onClick={choose}>
              Another file
            </Button>
          )}
          {begun && (
            <Button icon="download" onClick={() => sheet.save()}>
              Download results
            </Button>
          )}
          {running && (
            <Button icon="stop" busy={sheet.state === "pausing"} onClick={() => sheet.pause()}>
              Pause
            </Button>
          )}
          {idle && left > 0 && (
            <Button kind="primary" icon="play" onClick={() => run()}>
              {begun ? "Resume" : `Run ${count(total, "row")}`}
            </Button>
          )}
          {idle && total > 0 && completed === total && <Button onClick={again}>Run again</Button>}
        </div>
        {total > 0 && <progress aria-label="Completed rows" max={total} value={completed} />}
        {running ? <small>Closing this tab pauses it. Choose the same file to go on.</small> : <Displaces computer={computer} />}
      </section>
      {sheet.fault && <Problem fault={sheet.fault} />}
      {idle && sheet.summary.stop && stopped && stopped.state !== "completed" && (
        <Stop computer={computer} title={`Paused at row ${stopped.row}`} run={sheet.summary.stop}>
          {stopped.state === "stopped" && <p>Nothing was entered for this row. Put right what stopped it, then resume.</p>}
        </Stop>
      )}
      {idle &&
        sheet.rows
          .filter((row) => row.state === "unknown")
          .slice(0, askedRows)
          .map((row) => <Decision key={row.row} {...props} row={row} />)}
      {total > 0 && <Rows {...props} />}
    </>
  );
}

const values = (texts: Record<string, string> = {}, order: { name: string }[] = []) =>
  order.flatMap(({ name }) => texts[name] || []).join(" · ");

function Decision({ workflow, sheet, row }: SheetProps & { row: Row }) {
  const outputs = workflow.outputs ?? [];
  function done(value: (name: string) => string) {
    return sheet.check({ done: [row.row], found: { [row.row]: Object.fromEntries(outputs.map(({ name }) => [name, value(name)])) } });
  }
  const ask = () =>
    openDialog(
      <FormDialog title={`Count row ${row.row} as done`} submit="Count as done" onSubmit={done}>
        <p class="muted">It will not run again.{outputs.length > 0 && " What you found for it goes into the results."}</p>
        {outputs.map(({ name }) => (
          <Field key={name} label={name}>
            <input name={name} />
          </Field>
        ))}
      </FormDialog>,
    );
  return (
    <Notice tone="bad" icon="question" title={`Row ${row.row} may or may not have been entered`}>
      <div class="row wrap">
        <p class="muted written line-text">Look for it in the application: {values(row.inputs, workflow.parameters)}</p>
        <Button onClick={ask}>It was done</Button>
        <Button onClick={() => sheet.check({ retry: [row.row] })}>It was not done</Button>
      </div>
    </Notice>
  );
}

function Rows({ workflow, sheet }: SheetProps) {
  sheet.version.value;
  // Until the owner turns a page, the table follows the run.
  const [turned, turn] = useState<number>();
  const pages = Math.ceil(sheet.rows.length / pageRows);
  const page = Math.min(turned ?? Math.floor(Math.max(0, sheet.reached - 1) / pageRows), pages - 1);
  const text = (shown: string) => <span title={shown}>{shown}</span>;
  const columns: Column<Row>[] = [
    { title: "Row", width: 64, cell: (row) => <span class="muted">{row.row}</span> },
    { title: "Inputs", minor: true, cell: (row) => text(values(row.inputs, workflow.parameters)) },
    { title: "State", width: 116, cell: (row) => <Badge tone={states[row.state].tone}>{states[row.state].label}</Badge> },
    { title: "Result", cell: (row) => text(values(row.outputs, workflow.outputs) || (row.reason ?? "")) },
  ];
  return (
    <div class="stack tight">
      <Table label="Rows" columns={columns} rows={sheet.rows.slice(page * pageRows, (page + 1) * pageRows)} keyOf={(row) => row.row} />
      {pages > 1 && (
        <div class="row">
          <small class="grow">
            Page {page + 1} of {pages}
          </small>
          <IconButton icon="back" label="Earlier rows" disabled={page === 0} onClick={() => turn(page - 1)} />
          <IconButton icon="forward" label="Later rows" disabled={page === pages - 1} onClick={() => turn(page + 1)} />
        </div>
      )}
    </div>
  );
}
