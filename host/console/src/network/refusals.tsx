import { routeOf } from "../api/client";
import { useQuery } from "../api/query";
import type { Computer } from "../api/types";
import { Button } from "../ui/button";
import { CopyButton } from "../ui/copy";
import { Problem } from "../ui/notice";
import { type Column, Table } from "../ui/table";
import { Ago } from "../ui/time";

export interface Refusal {
  host: string;
  port?: number;
  protocol?: string;
  reason?: keyof typeof reasons;
  count?: number;
  at: string;
  command?: string;
  admit?: string;
}

const reasons = {
  not_allowed: "Not an allowed host",
  not_public: "This machine or its LAN",
  not_in_mesh: "Outside its mesh",
  console: "A console's port",
  invalid: "Not a valid name",
  too_many: "Too many connections",
};

const destination = ({ host, port }: Refusal) => (port ? `${host.includes(":") ? `[${host}]` : host}:${port}` : host);

export function Refusals({ computer, admit }: { computer: Computer; admit(rule: string): Promise<unknown> }) {
  const { data, error } = useQuery<Refusal[]>(routeOf(computer, "/network/refusals"), ["activity", "computers"]);
  function action(refusal: Refusal) {
    const { admit: rule, command } = refusal;
    if (!rule) return command && <CopyButton text={command} label="Copy command" kind="quiet" />;
    return (
      <Button aria-label={`Admit ${destination(refusal)}`} onClick={() => admit(rule)}>
        Admit
      </Button>
    );
  }
  const columns: Column<Refusal>[] = [
    // Never cut short: the end of a name says whose it is.
    { title: "Destination", cell: (r) => <span class="mono written">{destination(r)}</span> },
    { title: "Why", cell: (r) => r.reason && reasons[r.reason], width: 200 },
    { title: "Tries", cell: (r) => r.count ?? 1, width: 70, end: true, minor: true },
    { title: "Last", cell: (r) => <Ago at={r.at} />, width: 110, minor: true },
    { title: "Admit", cell: action, width: 170, end: true, untitled: true },
  ];
  const unconnected = computer.network === "offline" && computer.allowHosts.length === 0;
  return (
    <section class="stack tight">
      <h2>Refused lately</h2>
      {error && <Problem fault={error} />}
      {data?.length ? (
        <Table label="Refused lately" columns={columns} rows={data} keyOf={(r) => `${r.protocol} ${destination(r)}`} />
      ) : (
        <p class="muted">
          {unconnected
            ? "This computer has no way out, so its attempts fail inside it and are not seen here."
            : "Nothing. Activity lists every connection and refusal."}
        </p>
      )}
    </section>
  );
}
