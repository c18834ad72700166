import { download, remove, routeOf, slow } from "../api/client";
import { useQuery } from "../api/query";
import type { Computer } from "../api/types";
import type { PageProps } from "../app/pages";
import { navigate, pageOf } from "../app/router";
import { Button, IconButton } from "../ui/button";
import { confirmDanger, FormDialog, openDialog } from "../ui/dialog";
import { Empty } from "../ui/empty";
import { Field } from "../ui/field";
import { bytes } from "../ui/format";
import { Problem } from "../ui/notice";
import { Page } from "../ui/page";
import { type Column, Table } from "../ui/table";
import { Ago } from "../ui/time";
import { toast } from "../ui/toast";
import { RestoreBackupButton } from "./restore";

export interface Snapshot {
  id: string;
  label: string;
  createdAt: string;
  bytes: number;
  note?: string;
}

const ask = <T,>(computer: Computer, rest: string, body: object) => slow<T>("POST", routeOf(computer, rest), body, () => {});

function take(computer: Computer) {
  openDialog(
    <FormDialog
      title="Take a snapshot"
      submit="Take snapshot"
      onSubmit={(value) => ask(computer, "/snapshots", { label: value("label").trim() })}
    >
      <Field label="Label" help="Optional. The computer's programs are frozen while its files are copied.">
        <input name="label" placeholder="logged-in" />
      </Field>
    </FormDialog>,
  );
}

function fork(computer: Computer, from?: Snapshot) {
  const submit = async (value: (name: string) => string) =>
    navigate(pageOf(await ask<Computer>(computer, "/fork", { name: value("name").trim(), snapshot: from?.id })));
  openDialog(
    <FormDialog title={`Fork ${from?.label ?? computer.name}`} submit="Start the fork" onSubmit={submit}>
      <Field label="Name" help="It gets the files, logins, settings and skills, but no running programs, connections or secrets.">
        <input name="name" required />
      </Field>
    </FormDialog>,
  );
}

function restore(computer: Computer, snapshot: Snapshot) {
  async function submit() {
    const { kept } = await ask<{ kept: Snapshot }>(computer, "/snapshots/restore", { snapshot: snapshot.id });
    toast(`Restored ${snapshot.label}. The files as they were are in ${kept.label}.`);
  }
  openDialog(
    <FormDialog title={`Restore ${snapshot.label}?`} submit="Keep and restore" onSubmit={submit}>
      <p class="muted">The present files are first kept as another snapshot. Running programs end, and the computer starts again.</p>
    </FormDialog>,
  );
}

export function SnapshotsPage({ computer }: PageProps) {
  const { data, error } = useQuery<Snapshot[]>(routeOf(computer, "/snapshots"), ["snapshots"]);
  const confirmDelete = (s: Snapshot) =>
    confirmDanger(`Delete ${s.label}?`, "Its files are removed for good.", "Delete", () => remove(routeOf(computer, `/snapshots/${s.id}`)));
  const columns: Column<Snapshot>[] = [
    {
      title: "Label",
      cell: (s) => (
        <div class="clip">
          {s.label} {s.note && <small class="muted">{s.note}</small>}
        </div>
      ),
    },
    { title: "Made", width: 130, minor: true, cell: (s) => <Ago at={s.createdAt} /> },
    { title: "Size", width: 90, end: true, minor: true, cell: (s) => bytes(s.bytes) },
    {
      title: "Actions",
      width: 144,
      end: true,
      untitled: true,
      cell: (s) => (
        <>
          <IconButton icon="refresh" label={`Restore ${s.label}`} onClick={() => restore(computer, s)} />
          <IconButton icon="copy" label={`Fork ${s.label}`} onClick={() => fork(computer, s)} />
          <IconButton icon="trash" label={`Delete ${s.label}`} onClick={() => confirmDelete(s)} />
        </>
      ),
    },
  ];
  const actions = (
    <>
      <Button icon="copy" onClick={() => fork(computer)}>
        Fork
      </Button>
      <Button kind="primary" icon="plus" onClick={() => take(computer)}>
        New snapshot
      </Button>
    </>
  );
  const lead = computer.copy
    ? "They hold the files in /home/user, not running programs, and not the worktree at /workspace. Nor does a backup."
    : "They hold the files in /home/user and /workspace, not running programs.";
  return (
    <Page title="Snapshots" lead={lead} actions={actions}>
      {error && <Problem fault={error} />}
      {data?.length === 0 && (
        <Empty icon="copy" title="No snapshots yet" text="Take one before an agent does something that you may want to undo." />
      )}
      {!!data?.length && <Table label="Snapshots" columns={columns} rows={data} keyOf={(s) => s.id} />}
      <section class="card padded stack">
        <h2>Backups</h2>
        <p class="muted">
          A backup is one file with the computer's files, settings, skills, tasks and history. It has the browser's logins and is not
          encrypted. Connections, secrets and snapshots are not in it.
        </p>
        <div class="row wrap">
          <Button icon="download" onClick={() => download(routeOf(computer, "/backup"))}>
            Download a backup
          </Button>
          <RestoreBackupButton />
        </div>
      </section>
    </Page>
  );
}
