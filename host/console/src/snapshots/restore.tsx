import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { putFile, withQuery } from "../api/client";
import type { Computer } from "../api/types";
import { navigate, pageOf } from "../app/router";
import { Button, LinkButton } from "../ui/button";
import { Dialog, FormDialog, openDialog } from "../ui/dialog";
import { Field } from "../ui/field";
import { Notice, Prose } from "../ui/notice";

export function RestoreBackupButton() {
  return (
    <Button icon="upload" onClick={() => openDialog(<RestoreDialog />)}>
      Restore a backup
    </Button>
  );
}

function RestoreDialog() {
  const picker = useRef<HTMLInputElement>(null);
  const [sent, setSent] = useState<number>();
  const leaving = useMemo(() => new AbortController(), []);
  useEffect(() => () => leaving.abort(), [leaving]);

  async function submit(value: (name: string) => string) {
    const file = picker.current?.files?.[0];
    if (!file) return;
    const path = withQuery("/v1/restore", { name: value("name").trim(), trust: value("trust") !== "" });
    const { computer, notes } = await putFile<{ computer: Computer; notes: string[] }>(path, file, leaving.signal, (bytes) =>
      setSent((before = 0) => before + bytes / file.size),
    ).finally(() => setSent(undefined));
    if (notes.length === 0) return navigate(pageOf(computer));
    openDialog(
      <Dialog title={`Restored ${computer.name}`}>
        <div class="stack">
          {notes.map((note) => (
            <Notice key={note} tone="warn" icon="alert">
              <Prose text={note} />
            </Notice>
          ))}
          <LinkButton kind="primary" href={pageOf(computer)}>
            Open {computer.name}
          </LinkButton>
        </div>
      </Dialog>,
    );
  }
  return (
    <FormDialog title="Restore a backup" submit="Make the computer" onSubmit={submit}>
      <Field label="Backup file" help="It becomes a new computer, and replaces nothing.">
        <input ref={picker} type="file" required />
      </Field>
      <Field label="Name" help="Leave it empty for the name that the computer had.">
        <input name="name" />
      </Field>
      <label class="row">
        <input type="checkbox" name="trust" />
        <small>I trust this file: keep its network, host ports, certificates, consent setting and image. Otherwise it is offline.</small>
      </label>
      {sent !== undefined && (
        <p class="muted" role="status">
          {sent < 0.999 ? `Sent ${Math.floor(100 * sent)}%` : "Checking and unpacking"}
        </p>
      )}
    </FormDialog>
  );
}
