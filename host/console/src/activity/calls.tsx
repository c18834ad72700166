import "./calls.css";
import type { Activity } from "../api/types";
import { Badge, Dot } from "../ui/badge";
import { Snippet } from "../ui/copy";
import { Dialog, openDialog } from "../ui/dialog";
import { duration } from "../ui/format";
import { type Column, Table } from "../ui/table";
import { Clock, fullTime } from "../ui/time";

/** A call's arguments on one line. */
function brief(value: unknown, depth = 0): string {
  if (value === null || typeof value !== "object") return String(value ?? "");
  const parts = Array.isArray(value)
    ? value.map((item) => brief(item, depth + 1))
    : Object.entries(value).map(([name, item]) => `${name}: ${brief(item, depth + 1)}`);
  return depth ? `(${parts.join(", ")})` : parts.join(", ").slice(0, 300);
}

function Outcome({ outcome }: { outcome: string }) {
  if (outcome !== "ok" && outcome !== "running") return <Badge tone="bad">{outcome}</Badge>;
  return (
    <span class="row muted">
      <Dot tone={outcome === "ok" ? "good" : "accent"} pulse={outcome === "running"} />
      {outcome}
    </span>
  );
}

const took = (row: Activity) => (row.outcome === "running" ? "" : duration(row.ms));

const columns: Column<Activity>[] = [
  {
    title: "Time",
    width: 140,
    minor: true,
    cell: (row) => (
      <span class="muted">
        <Clock at={row.at} />
      </span>
    ),
  },
  { title: "Who", width: 140, minor: true, cell: (row) => row.actor },
  {
    title: "What",
    cell: (row) => (
      <button type="button" class="cell-link call" onClick={() => openDialog(<Call row={row} />)}>
        <code>{row.tool}</code>
        <span class="muted clip call-wide">{brief(row.detail)}</span>
        <small class="clip call-narrow">
          <Clock at={row.at} /> · {row.actor}
        </small>
      </button>
    ),
  },
  { title: "Outcome", width: 150, cell: (row) => <Outcome outcome={row.outcome} /> },
  { title: "Took", width: 96, end: true, minor: true, cell: (row) => <span class="muted">{took(row)}</span> },
];

/** Rows of the audit log. */
export function Calls({ rows, oneActor }: { rows: Activity[]; oneActor?: boolean }) {
  return <Table label="Calls" rows={rows} columns={columns.filter((c) => !oneActor || c.title !== "Who")} keyOf={(row) => row.id} />;
}

function Call({ row }: { row: Activity }) {
  return (
    <Dialog title={row.tool}>
      <div class="stack">
        <dl class="facts">
          <dt>Who</dt>
          <dd class="written">{row.actor}</dd>
          <dt>When</dt>
          <dd>{fullTime(row.at)}</dd>
          <dt>Outcome</dt>
          <dd class="row">
            <Outcome outcome={row.outcome} />
            {took(row)}
          </dd>
          {row.effects && <dt>Effects</dt>}
          {row.effects && <dd class="written">{row.effects.map((e) => `${e.kind} ${e.subject ?? ""}`).join("\n")}</dd>}
        </dl>
        <Snippet text={JSON.stringify(row.detail ?? {}, null, 2)} label="arguments" />
        <small>Typed text and file contents are logged only as their length.</small>
      </div>
    </Dialog>
  );
}
