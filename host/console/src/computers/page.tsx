import "./page.css";
import type { Computer } from "../api/types";
import { RestoreBackupButton } from "../snapshots/restore";
import { Button, LinkButton } from "../ui/button";
import { openDialog } from "../ui/dialog";
import { Empty } from "../ui/empty";
import { Page } from "../ui/page";
import { Card } from "./card";
import { isSelected, select } from "./focus";
import { type Group, groupsOf, repositoryName } from "./groups";
import { NewComputer } from "./settings";

export function ComputersPage({ computers }: { computers: Computer[] }) {
  const selected = computers.filter(isSelected);
  const create = (
    <Button kind="primary" icon="plus" onClick={() => openDialog(<NewComputer first={computers.length === 0} />)}>
      New computer
    </Button>
  );
  const actions = (
    <>
      {selected.length > 0 && (
        <>
          <Button kind="quiet" onClick={() => select(selected, false)}>
            Clear selection
          </Button>
          <LinkButton href="/computers/side-by-side" icon="grid">
            Side by side ({selected.length})
          </LinkButton>
        </>
      )}
      <RestoreBackupButton />
      {create}
    </>
  );
  return (
    <Page
      title="Computers"
      lead="Each is a Linux desktop with its own files, browser and connections."
      actions={computers.length > 0 && actions}
    >
      {computers.length === 0 && (
        <Empty icon="screen" title="No computers yet" text="Create one here, or run `computer-mcp init` in a terminal.">
          {create}
          <RestoreBackupButton />
        </Empty>
      )}
      {groupsOf(computers).map((group) => (
        <Repository key={group.repository} {...group} />
      ))}
    </Page>
  );
}

function Repository({ repository, branches }: Group) {
  const all = branches.flatMap((b) => b.computers);
  const allSelected = all.every(isSelected);
  return (
    <section class="stack tight" aria-label={repository ? `Copies of ${repositoryName(repository)}` : "Computers"}>
      {repository && (
        <div class="row">
          <h2>{repositoryName(repository)}</h2>
          <small class="clip">{repository}</small>
          <span class="grow" />
          <Button kind="quiet" onClick={() => select(all, !allSelected)}>
            {allSelected ? "Select none" : "Select all"}
          </Button>
        </div>
      )}
      <ul class="computers">
        {branches.flatMap(({ branch, computers }) =>
          computers.map((computer) => (
            <li key={computer.computerId} class="computer-branch">
              {branch && (
                <code class="clip">
                  {branch}
                  {computer.copy?.tag && ` · ${computer.copy.tag}`}
                </code>
              )}
              <Card computer={computer} />
            </li>
          )),
        )}
      </ul>
    </section>
  );
}
