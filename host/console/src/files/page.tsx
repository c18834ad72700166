import "./page.css";
import { useRef, useState } from "preact/hooks";
import { routeOf } from "../api/client";
import { useQuery } from "../api/query";
import type { PageProps } from "../app/pages";
import { pageOf, parameter } from "../app/router";
import { Button, LinkButton } from "../ui/button";
import { openDialog } from "../ui/dialog";
import { Empty } from "../ui/empty";
import { count } from "../ui/format";
import { Icon } from "../ui/icon";
import { Menu, MenuItem } from "../ui/menu";
import { Problem } from "../ui/notice";
import { Page } from "../ui/page";
import { Table } from "../ui/table";
import { toastFault } from "../ui/toast";
import { picked, useDrop } from "./drop";
import { type Entry, isPartial, type Listing } from "./entry";
import { columns, NewFolder, save } from "./row";
import { type Item, upload } from "./upload";

/** The guest's own programs change files without any event, so the folder is also read this often. */
const pollMs = 3000;
const rowsAtOnce = 200;

const byName = new Intl.Collator(undefined, { numeric: true }).compare;
const foldersFirst = (a: Entry, b: Entry) => Number(b.type === "directory") - Number(a.type === "directory") || byName(a.name, b.name);

export function FilesPage({ computer }: PageProps) {
  const folder = parameter("path");
  const offset = parameter("offset");
  return <Folder key={`${offset}:${folder}`} computer={computer} folder={folder} offset={offset} />;
}

function Folder({ computer, folder, offset }: PageProps & { folder: string; offset: string }) {
  const { data: listing, error } = useQuery<Listing>(routeOf(computer, "/files", { path: folder, offset }), ["activity"], pollMs);
  const [filter, setFilter] = useState("");
  const [shown, setShown] = useState(rowsAtOnce);
  const [files, folders] = [useRef<HTMLInputElement>(null), useRef<HTMLInputElement>(null)];
  const place = { computer, folder };
  const send = (items: Item[]) => upload(place, items, whole);
  const dragging = useDrop((items) => items.then(send, toastFault));
  const whole = listing?.entries.filter((e) => !isPartial(e.name)) ?? [];
  const total = listing && listing.total - (listing.entries.length - whole.length);
  const entries = whole.filter((e) => e.name.toLowerCase().includes(filter.toLowerCase())).sort(foldersFirst);

  const uploadButton = (
    <Button kind="primary" icon="upload" onClick={() => files.current?.click()}>
      Upload
    </Button>
  );
  const actions = (
    <>
      <Button icon="plus" onClick={() => openDialog(<NewFolder {...place} />)}>
        New folder
      </Button>
      {uploadButton}
      <Menu label="More for this folder">
        <MenuItem icon="upload" onClick={() => folders.current?.click()}>
          Upload a folder
        </MenuItem>
        <MenuItem icon="download" onClick={() => save(computer, folder || ".")}>
          Download this folder
        </MenuItem>
      </Menu>
    </>
  );
  return (
    <Page title="Files" lead="Drop files or folders anywhere on this page to upload them." actions={actions}>
      <input ref={files} type="file" hidden multiple onChange={(event) => send(picked(event.currentTarget))} />
      <input ref={folders} type="file" hidden {...{ webkitdirectory: true }} onChange={(event) => send(picked(event.currentTarget))} />
      <div class="row wrap">
        <Crumbs {...place} />
        {!!total && (
          <input
            type="search"
            aria-label="Filter"
            placeholder="Filter by name"
            value={filter}
            onInput={(event) => setFilter(event.currentTarget.value)}
          />
        )}
      </div>
      {error && <Problem fault={error} />}
      {total === 0 && (
        <Empty icon="folder" title="This folder is empty" text="Drop files here, or choose Upload. What an agent saves appears here too." />
      )}
      {!!total && entries.length === 0 && <Empty icon="search" title="No name matches" text="Try fewer letters." />}
      {entries.length > 0 && <Table label="Files" rows={entries.slice(0, shown)} columns={columns(place)} keyOf={(entry) => entry.name} />}
      {!!total && (
        <div class="row wrap">
          <small class="grow">
            {Math.min(shown, entries.length) < total && `${Math.min(shown, entries.length).toLocaleString()} of `}
            {count(total, "item")}
          </small>
          {entries.length > shown && <Button onClick={() => setShown(shown * 3)}>Show more</Button>}
          {offset && <LinkButton href={pageOf(computer, "files", { path: folder })}>First names</LinkButton>}
          {listing?.nextOffset && (
            <LinkButton href={pageOf(computer, "files", { path: folder, offset: listing.nextOffset })}>Later names</LinkButton>
          )}
        </div>
      )}
      {dragging && (
        <div class="drop">
          <Empty icon="upload" title={`Upload to ${folder.split("/").at(-1) || "workspace"}`} text="Folders keep what is in them." />
        </div>
      )}
    </Page>
  );
}

function Crumbs({ computer, folder }: PageProps & { folder: string }) {
  const names = folder.split("/").filter(Boolean);
  return (
    <nav class="crumbs" aria-label="Folder">
      {["workspace", ...names].map((name, depth) => {
        const path = names.slice(0, depth).join("/");
        return (
          <span key={path} class="row">
            {depth > 0 && <Icon name="forward" size={12} />}
            <a class="clip" href={pageOf(computer, "files", { path })} aria-current={depth === names.length}>
              {name}
            </a>
          </span>
        );
      })}
    </nav>
  );
}
