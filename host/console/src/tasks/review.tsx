import { routeOf } from "../api/client";
import { useQuery } from "../api/query";
import type { Computer } from "../api/types";
import { Badge } from "../ui/badge";
import { count, sentence } from "../ui/format";
import { Notice, Problem } from "../ui/notice";
import { type Column, Table } from "../ui/table";
import type { Task } from "./task";

interface Effect {
  kind: string;
  subject?: string;
  how?: string;
  namedInTask?: boolean;
}

export interface Review {
  verdict: "CLEAN" | "REVIEW NEEDED";
  actions: number;
  findings: { id: number; tool: string; action?: string; effects: Effect[] }[];
  unlisted?: number;
  incomplete?: string;
  checked: string;
  notChecked: string;
}

type Row = Effect & { key: string; call: string };

const columns: Column<Row>[] = [
  { title: "Action", minor: true, cell: (row) => <span class="mono">{row.call}</span> },
  { title: "Effect", cell: (row) => <span class="written">{row.how ? `${row.kind}: ${row.how}` : row.kind}</span> },
  { title: "On", cell: (row) => <span class="mono written">{row.subject}</span> },
  {
    title: "In the task",
    width: 120,
    cell: (row) => row.namedInTask !== undefined && (row.namedInTask ? <Badge>Named</Badge> : <Badge tone="warn">Not named</Badge>),
  },
];

/** Which of a task's actions had or tried an effect beyond the screen. */
export function TaskReview({ computer, task }: { computer: Computer; task: Task }) {
  // A running task's review reads its whole log, so it does not follow every call.
  const running = task.state === "running";
  const path = routeOf(computer, "/review", { task: task.id });
  const { data: review, error } = useQuery<Review>(path, ["tasks"], running ? 5000 : undefined);
  if (!review) return error ? <Problem fault={error} /> : null;
  const rows = review.findings.flatMap((f) =>
    f.effects.map((effect, i) => ({ ...effect, key: `${f.id}.${i}`, call: `${f.tool} ${f.action ?? ""}` })),
  );
  return (
    <>
      <div class="row wrap">
        <Badge tone={review.verdict === "CLEAN" ? "good" : "warn"}>{review.verdict}</Badge>
        <small>{count(review.actions, "action")} judged</small>
      </div>
      {review.incomplete && <Notice tone="warn" icon="alert" title={sentence(review.incomplete)} />}
      {rows.length > 0 && <Table label="Outside effects" columns={columns} rows={rows} keyOf={(row) => row.key} />}
      {review.unlisted && <small>And {review.unlisted} more.</small>}
      <details class="muted">
        <summary>What this review looks at</summary>
        <p>Checked: {review.checked}</p>
        <p>Not checked: {review.notChecked}</p>
      </details>
    </>
  );
}
