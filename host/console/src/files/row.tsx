import { download, post, remove, routeOf } from "../api/client";
import type { Computer } from "../api/types";
import { pageOf } from "../app/router";
import { Button } from "../ui/button";
import { confirmDanger, Dialog, FormDialog, openDialog } from "../ui/dialog";
import { Field } from "../ui/field";
import { bytes } from "../ui/format";
import { Icon } from "../ui/icon";
import { Menu, MenuItem } from "../ui/menu";
import type { Column } from "../ui/table";
import { Ago } from "../ui/time";
import { type Entry, isPicture, within } from "./entry";
import { Preview } from "./preview";

/** A folder of a computer's workspace. */
export interface Place {
  computer: Computer;
  folder: string;
}

type Props = Place & { entry: Entry };

export const save = (computer: Computer, path: string) => download(routeOf(computer, "/files/content", { path }));

export const columns = (place: Place): Column<Entry>[] => [
  { title: "Name", cell: (entry) => <Name {...place} entry={entry} /> },
  { title: "Size", width: 90, end: true, cell: (entry) => <span class="muted">{entry.type === "file" && bytes(entry.size)}</span> },
  {
    title: "Modified",
    width: 140,
    end: true,
    minor: true,
    cell: (entry) => (
      <span class="muted">
        <Ago at={entry.modified} />
      </span>
    ),
  },
  { title: "Actions", width: 48, end: true, untitled: true, cell: (entry) => <Actions {...place} entry={entry} /> },
];

function Name({ computer, folder, entry }: Props) {
  const path = within(folder, entry.name);
  const face = (
    <>
      <Icon name={entry.type === "directory" ? "folder" : entry.target ? "link" : isPicture(entry.name) ? "image" : "file"} size={18} />
      <bdi class="clip">{entry.name}</bdi>
      {entry.target && <small class="clip">→ {entry.target}</small>}
    </>
  );
  if (entry.type === "directory") {
    return (
      <a class="cell-link entry" href={pageOf(computer, "files", { path })}>
        {face}
      </a>
    );
  }
  const downloadButton = (
    <Button icon="download" onClick={() => save(computer, path)}>
      Download
    </Button>
  );
  const preview = () =>
    openDialog(
      <Dialog title={entry.name} wide actions={entry.type === "file" && downloadButton}>
        <Preview route={routeOf(computer, "/files/content", { path })} entry={entry} />
      </Dialog>,
    );
  return (
    <button type="button" class="cell-link entry" onClick={preview}>
      {face}
    </button>
  );
}

function Actions({ computer, folder, entry }: Props) {
  const path = within(folder, entry.name);
  const rename = (name: string) => post(routeOf(computer, "/files/rename"), { from: path, to: within(folder, name) });
  const askName = () =>
    openDialog(
      <FormDialog
        title={`Rename ${entry.name}`}
        submit="Rename"
        onSubmit={async (value) => value("name") === entry.name || rename(value("name"))}
      >
        <Field label="New name">
          <input
            name="name"
            required
            defaultValue={entry.name}
            spellcheck={false}
            onFocus={({ currentTarget: input }) => input.setSelectionRange(0, input.value.replace(/(?<=.)\.\w+$/, "").length)}
          />
        </Field>
      </FormDialog>,
    );
  const loss = entry.type === "directory" && !entry.target ? "Everything in it is deleted too. " : "";
  const askDelete = () =>
    confirmDanger(`Delete ${entry.name}?`, `${loss}This cannot be undone.`, "Delete", () => remove(routeOf(computer, "/files", { path })));
  return (
    <Menu label={`More for ${entry.name}`}>
      {(entry.type === "file" || entry.type === "directory") && (
        <MenuItem icon="download" onClick={() => save(computer, path)}>
          {entry.type === "file" ? "Download" : "Download as zip"}
        </MenuItem>
      )}
      <MenuItem icon="edit" onClick={askName}>
        Rename
      </MenuItem>
      <hr />
      <MenuItem icon="trash" danger onClick={askDelete}>
        Delete
      </MenuItem>
    </Menu>
  );
}

export function NewFolder({ computer, folder }: Place) {
  return (
    <FormDialog
      title="New folder"
      submit="Create folder"
      onSubmit={(value) => post(routeOf(computer, "/files/folder"), { path: within(folder, value("name")) })}
    >
      <Field label="Name">
        <input name="name" required spellcheck={false} />
      </Field>
    </FormDialog>
  );
}
