import { remove, routeOf, send } from "../api/client";
import { useQuery } from "../api/query";
import type { Computer } from "../api/types";
import type { PageProps } from "../app/pages";
import { Button, IconButton } from "../ui/button";
import { confirmDanger, FormDialog, openDialog } from "../ui/dialog";
import { Empty } from "../ui/empty";
import { Field } from "../ui/field";
import { Notice, Problem } from "../ui/notice";
import { Page } from "../ui/page";
import { type Column, Table } from "../ui/table";
import { Ago } from "../ui/time";

export interface Secret {
  name: string;
  sites?: string[];
  apps?: string[];
  setAt?: string;
}

export const useSecrets = (computer: Computer) => useQuery<Secret[]>(routeOf(computer, "/secrets"), ["secrets"]);

const routeOfSecret = (computer: Computer, name: string) => routeOf(computer, `/secrets/${encodeURIComponent(name)}`);

const items = (text: string, separator: RegExp) => text.split(separator).flatMap((item) => item.trim() || []);

function edit(computer: Computer, secret?: Secret) {
  const store = (value: (name: string) => string) =>
    send("PUT", routeOfSecret(computer, value("name").trim()), {
      value: value("value"),
      sites: items(value("sites"), /[\s,]/),
      apps: items(value("apps"), /,/),
    });
  openDialog(
    <FormDialog key={secret?.name} title={secret ? `Replace ${secret.name}` : "Add a secret"} submit="Store secret" onSubmit={store}>
      <Field label="Name" help="Agents and skills type it by this name.">
        <input name="name" required readOnly={!!secret} defaultValue={secret?.name} placeholder="github-password" spellcheck={false} />
      </Field>
      <Field label="Value" help="It is never shown again.">
        <input name="value" type="password" required autocomplete="new-password" />
      </Field>
      <Field label="Sites" help="Exact hosts, or *.example.com. Plain HTTP only on localhost, or if you write http://.">
        <input name="sites" defaultValue={secret?.sites?.join(", ")} placeholder="github.com" spellcheck={false} />
      </Field>
      <Field label="Applications" help="For a native application: the class of its window.">
        <input name="apps" defaultValue={secret?.apps?.join(", ")} spellcheck={false} />
      </Field>
    </FormDialog>,
  );
}

export function SecretsPage({ computer }: PageProps) {
  const { data: secrets, error } = useSecrets(computer);
  const discard = ({ name }: Secret) =>
    confirmDanger(`Delete ${name}?`, "Agents and skills can no longer type it, and its value is no longer masked.", "Delete secret", () =>
      remove(routeOfSecret(computer, name)),
    );
  const columns: Column<Secret>[] = [
    { title: "Name", cell: (s) => <span class="mono">{s.name}</span> },
    { title: "Typed only into", cell: (s) => [...(s.sites ?? []), ...(s.apps ?? []).map((app) => `the application ${app}`)].join(", ") },
    { title: "Set", width: 130, minor: true, cell: (s) => s.setAt && <Ago at={s.setAt} /> },
    {
      title: "Actions",
      width: 100,
      end: true,
      untitled: true,
      cell: (s) => (
        <>
          <IconButton icon="edit" label={`Replace ${s.name}`} onClick={() => edit(computer, s)} />
          <IconButton icon="trash" label={`Delete ${s.name}`} onClick={() => discard(s)} />
        </>
      ),
    },
  ];
  const add = (
    <Button kind="primary" icon="plus" onClick={() => edit(computer)}>
      Add secret
    </Button>
  );
  return (
    <Page
      title="Secrets"
      lead="An agent types one by name, only into its own site. Its value is masked in every text result."
      actions={add}
    >
      {error && <Problem fault={error} />}
      {secrets?.length === 0 && (
        <Empty icon="key" title="No secrets yet" text="Add a password here, or with `computer-mcp secret set KEY --site HOST`." />
      )}
      {!!secrets?.length && <Table label="Secrets" columns={columns} rows={secrets} keyOf={(s) => s.name} />}
      <Notice tone="neutral" title="This guards against accidents, not against a hostile agent">
        <p class="muted">An agent with work access can read a value back from its page, and screenshots are not masked.</p>
      </Notice>
    </Page>
  );
}
