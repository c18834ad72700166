import "./page.css";
import { post, remove, routeOf } from "../api/client";
import { useQuery } from "../api/query";
import type { Computer, Connection } from "../api/types";
import type { PageProps } from "../app/pages";
import { pageOf, parameter, setParameters } from "../app/router";
import { isSelected } from "../computers/focus";
import { repositoryName } from "../computers/groups";
import { Badge, Dot } from "../ui/badge";
import { Button } from "../ui/button";
import { confirmDanger, FormDialog, openDialog } from "../ui/dialog";
import { Empty } from "../ui/empty";
import { Field } from "../ui/field";
import { count } from "../ui/format";
import { Menu, MenuItem } from "../ui/menu";
import { Problem } from "../ui/notice";
import { Page } from "../ui/page";
import { type Column, Table } from "../ui/table";
import { Ago } from "../ui/time";
import { toast } from "../ui/toast";
import { Configuration } from "./configuration";
import { useConnections } from "./connections";

export function ConnectPage({ computer }: PageProps) {
  // Each call moves a connection's last use.
  const { data: all, error } = useConnections(computer, ["activity"]);
  const inForce = all?.filter((c) => !c.revokedAt) ?? [];
  const revoked = all?.filter((c) => c.revokedAt) ?? [];
  const asked = parameter("connection");
  const chosen = inForce.find((c) => c.connectionId === asked) ?? inForce.at(-1);
  const create = (
    <Button kind="primary" icon="plus" onClick={() => openDialog(<NewConnection computer={computer} />)}>
      New connection
    </Button>
  );
  return (
    <Page title="Connect agent" lead="A connection lets one agent use this computer, until you revoke it." actions={chosen && create}>
      {error && <Problem fault={error} />}
      {all && !chosen && (
        <Empty
          icon="plug"
          title="No agent is connected yet"
          text="Make a connection, then paste its configuration into Claude Code, Codex, Cursor or any MCP client."
        >
          {create}
        </Empty>
      )}
      {chosen && <Table label="Connections" rows={inForce} columns={columns(computer, chosen)} keyOf={(c) => c.connectionId} />}
      {chosen && <Configuration computer={computer} connection={chosen} />}
      {revoked.length > 0 && (
        <details class="revoked muted">
          <summary>{count(revoked.length, "revoked connection")}</summary>
          {revoked.map((c) => (
            <p key={c.connectionId} class="clip">
              {c.label} · {c.access} · revoked {c.revokedAt && <Ago at={c.revokedAt} />}
            </p>
          ))}
        </details>
      )}
    </Page>
  );
}

const isTrusted = (computer: Computer, c: Connection) =>
  computer.permission.windows.some((w) => w.connectionId === c.connectionId && !w.until);

function columns(computer: Computer, chosen: Connection): Column<Connection>[] {
  return [
    {
      title: "Name",
      cell: (c) => (
        <a class="cell-link" href={pageOf(computer, "connect", { connection: c.connectionId })} aria-current={c === chosen}>
          <span class="clip">{c.label}</span>
          {c.fleet && <Badge>Fleet</Badge>}
          {isTrusted(computer, c) && <Badge tone="warn">Trusted</Badge>}
        </a>
      ),
    },
    {
      title: "Access",
      width: 110,
      minor: true,
      cell: (c) => (c.access === "work" ? <Badge tone="accent">Work</Badge> : <Badge>Read</Badge>),
    },
    { title: "Status", cell: (c) => <Presence computer={computer} connection={c} /> },
    { title: "Created", width: 130, minor: true, cell: (c) => <Ago at={c.createdAt} /> },
    { title: "Actions", width: 48, end: true, untitled: true, cell: (c) => <Actions computer={computer} connection={c} /> },
  ];
}

interface Props {
  computer: Computer;
  connection: Connection;
}

function Presence({ computer, connection: { clients, lastSeenAt, connectionId } }: Props) {
  const acting = computer.lease.held && computer.lease.connectionId === connectionId;
  return (
    <span class="row">
      <Dot tone={clients || acting ? "good" : "neutral"} pulse={acting} />
      <span class="clip">
        {acting ? "Has control" : clients ? "Connected" : "Not connected"}
        {clients > 1 && <span class="muted"> · {clients} clients</span>}
        {!clients && lastSeenAt && (
          <span class="muted">
            {" · seen "}
            <Ago at={lastSeenAt} />
          </span>
        )}
      </span>
    </span>
  );
}

function Actions({ computer, connection }: Props) {
  const { connectionId, label } = connection;
  const revoke = () =>
    confirmDanger(`Revoke ${label}?`, "Its calls stop at once, and its configuration never works again.", "Revoke", async () => {
      await remove(`/v1/connections/${connectionId}`);
      toast(`Revoked ${label}.`);
    });
  return (
    <Menu label={`More for ${label}`}>
      <MenuItem icon="settings" onClick={() => setParameters({ connection: connectionId })}>
        Show configuration
      </MenuItem>
      {isTrusted(computer, connection) ? (
        <MenuItem icon="close" onClick={() => post(routeOf(computer, "/deny", { connection: connectionId }))}>
          Stop trusting
        </MenuItem>
      ) : (
        computer.permission.required &&
        connection.access === "work" && (
          <MenuItem icon="check" onClick={() => post(routeOf(computer, "/allow"), { connection: connectionId, untilRevoked: true })}>
            Trust to act without asking
          </MenuItem>
        )
      )}
      <hr />
      <MenuItem icon="trash" danger onClick={revoke}>
        Revoke
      </MenuItem>
    </Menu>
  );
}

/** What a new connection can reach: this computer, or a fleet that includes it. */
function useScopes(computer: Computer): { label: string; fleet?: Connection["fleet"] }[] {
  const selected = useQuery<Computer[]>("/v1/computers").data?.filter(isSelected) ?? [];
  const others = selected.filter((c) => c.computerId !== computer.computerId);
  const listed = [computer, ...others];
  const repository = computer.copy?.repository;
  return [
    { label: `Only ${computer.name}` },
    ...(repository ? [{ label: `Every copy of ${repositoryName(repository)}`, fleet: { repository } }] : []),
    ...(others.length ? [{ label: listed.map((c) => c.name).join(", "), fleet: { computers: listed.map((c) => c.computerId) } }] : []),
  ];
}

function NewConnection({ computer }: PageProps) {
  const scopes = useScopes(computer);
  async function create(value: (name: string) => string) {
    const asked = { label: value("label").trim(), access: value("access") };
    const fleet = scopes.find((scope) => scope.label === value("scope"))?.fleet;
    const made = await post<Connection>(fleet ? "/v1/connections" : routeOf(computer, "/connections"), { ...asked, fleet });
    setParameters({ connection: made.connectionId });
  }
  return (
    <FormDialog title="New connection" submit="Create connection" onSubmit={create}>
      <Field label="Name" help="Shown beside everything that this agent does.">
        <input name="label" required placeholder="claude-code" spellcheck={false} />
      </Field>
      {scopes.length > 1 && (
        <Field label="Reaches" help="With several computers, the agent can also start, stop and fork them.">
          <select name="scope">
            {scopes.map(({ label }) => (
              <option key={label}>{label}</option>
            ))}
          </select>
        </Field>
      )}
      <fieldset class="choices" aria-label="Access">
        <label>
          <input type="radio" name="access" value="work" defaultChecked />
          <strong>Work</strong>
          <small>Clicks, types, runs commands and changes files.</small>
        </label>
        <label>
          <input type="radio" name="access" value="read" />
          <strong>Read</strong>
          <small>Only looks at the screen and at files.</small>
        </label>
      </fieldset>
    </FormDialog>
  );
}
