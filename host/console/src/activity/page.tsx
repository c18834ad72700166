import { useMemo, useRef } from "preact/hooks";
import { download, get, routeOf } from "../api/client";
import { useQuery } from "../api/query";
import type { Activity } from "../api/types";
import type { PageProps } from "../app/pages";
import { navigate, pageOf, parameter, setParameters } from "../app/router";
import { useConnections } from "../connect/connections";
import { Button, LinkButton } from "../ui/button";
import { Dialog, openDialog } from "../ui/dialog";
import { Empty } from "../ui/empty";
import { Segmented } from "../ui/field";
import { count } from "../ui/format";
import { Icon } from "../ui/icon";
import { Menu, MenuItem } from "../ui/menu";
import { Notice, Problem } from "../ui/notice";
import { Page } from "../ui/page";
import { Calls } from "./calls";
import { Logs } from "./logs";

/** The page holds only this many rows, however long the log is. */
const pageRows = 100;

export function ActivityPage({ computer }: PageProps) {
  const view = parameter("view") === "logs" ? "logs" : "calls";
  const views = (
    <Segmented
      label="View"
      value={view}
      options={[
        { value: "calls", label: "Calls" },
        { value: "logs", label: "Guest logs" },
      ]}
      onChange={(chosen) => navigate(pageOf(computer, "activity", { view: chosen === "logs" ? chosen : "" }))}
    />
  );
  const lead =
    view === "logs" ? "What the desktop, the browser and each job have printed." : "Every call to this computer, as the host recorded it.";
  return (
    <Page title="Activity" lead={lead} actions={views} fill={view === "logs" || undefined}>
      {view === "logs" ? <Logs computer={computer} /> : <CallLog computer={computer} />}
    </Page>
  );
}

const narrow = (name: string, value: string) => setParameters({ [name]: value, before: "" });

function Filter({ name, label, options }: { name: string; label: string; options: string[][] }) {
  return (
    <select aria-label={label} value={parameter(name)} onChange={(event) => narrow(name, event.currentTarget.value)}>
      {options.map(([value, text = value]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}

function CallLog({ computer }: PageProps) {
  const hours = Number(parameter("hours"));
  const since = useMemo(() => (hours > 0 ? new Date(Date.now() - hours * 3_600_000).toISOString() : ""), [hours]);
  const chosen = Object.fromEntries(["search", "actor", "outcome", "acting", "task"].map((name) => [name, parameter(name)]));
  const filter = { ...chosen, since };
  const filtered = Object.values(filter).some(Boolean);
  const before = parameter("before");
  // One row more tells whether there is an older page.
  const { data, error } = useQuery<Activity[]>(
    routeOf(computer, "/activity", { ...filter, before, limit: pageRows + 1 }),
    before ? [] : ["activity"],
  );
  // The rows stay in view while those of a new filter are on their way.
  const latest = useRef(data);
  if (data || error) latest.current = data;
  const rows = latest.current;
  const labels = useConnections(computer).data?.map((c) => c.label) ?? [];
  const page = (before?: number) => pageOf(computer, "activity", { ...chosen, hours: hours || "", before });
  const save = (format: string) => download(routeOf(computer, "/activity/export", { ...filter, format }));
  const exportFace = (
    <>
      <Icon name="download" />
      Export
    </>
  );
  return (
    <>
      <div class="row wrap toolbar">
        <input
          type="search"
          aria-label="Search"
          placeholder="Search tools and arguments"
          value={chosen.search}
          onInput={(event) => narrow("search", event.currentTarget.value)}
        />
        <Filter
          name="actor"
          label="Who"
          options={[["", "Anyone"], ...[...new Set(["owner", "guest", ...labels])].map((label) => [label])]}
        />
        <Filter
          name="acting"
          label="Kind"
          options={[
            ["", "Looks and actions"],
            ["true", "Actions only"],
          ]}
        />
        <Filter
          name="outcome"
          label="Outcome"
          options={[
            ["", "Any outcome"],
            ["ok", "Succeeded"],
            ["failed", "Failed"],
            ["running", "Running"],
          ]}
        />
        <Filter
          name="hours"
          label="Period"
          options={[
            ["", "Any time"],
            ["1", "Last hour"],
            ["24", "Last day"],
            ["168", "Last week"],
          ]}
        />
        {chosen.task && (
          <Button icon="close" onClick={() => narrow("task", "")}>
            One task only
          </Button>
        )}
        <Menu label="Export" face={exportFace}>
          <MenuItem onClick={() => save("csv")}>As CSV</MenuItem>
          <MenuItem onClick={() => save("jsonl")}>As JSON lines</MenuItem>
          <hr />
          <MenuItem onClick={verify}>Verify the whole log</MenuItem>
        </Menu>
      </div>
      {error && <Problem fault={error} />}
      {rows?.length === 0 &&
        (filtered ? (
          <Empty icon="search" title="No call matches" text="Try fewer words, or another filter.">
            <LinkButton href={pageOf(computer, "activity")}>Clear filters</LinkButton>
          </Empty>
        ) : (
          <Empty icon="activity" title="Nothing has happened yet" text="Calls appear here as they are made.">
            <LinkButton href={pageOf(computer, "connect")}>Connect an agent</LinkButton>
          </Empty>
        ))}
      {!!rows?.length && <Calls rows={rows.slice(0, pageRows)} />}
      <div class="row">
        {before && <LinkButton href={page()}>Newest</LinkButton>}
        {rows && rows.length > pageRows && <LinkButton href={page(rows[pageRows - 1].id)}>Older</LinkButton>}
      </div>
    </>
  );
}

async function verify() {
  const { intact, rows, problems } = await get<{ intact: boolean; rows: number; problems: string[] }>("/v1/activity/verification");
  openDialog(
    <Dialog title="The audit log">
      <Notice tone={intact ? "good" : "bad"} icon={intact ? "check" : "alert"} title={intact ? "It is intact." : "It has been changed."}>
        <p class="written">{intact ? `None of its ${count(rows, "row")} was edited or removed.` : problems.join("\n")}</p>
      </Notice>
    </Dialog>,
  );
}
