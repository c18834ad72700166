import "./upload.css";
import { signal } from "@preact/signals";
import { post, putFile, routeOf } from "../api/client";
import { asFault, type Fault } from "../api/fault";
import { IconButton } from "../ui/button";
import { confirmDanger } from "../ui/dialog";
import { bytes, count } from "../ui/format";
import { Problem } from "../ui/notice";
import { toast } from "../ui/toast";
import { type Entry, within } from "./entry";
import type { Place } from "./row";

/** A file to upload, or without one an empty folder. */
export interface Item {
  path: string;
  file?: File;
}

/** What was dropped or chosen at once. */
interface Batch {
  name: string;
  items: number;
  bytes: number;
  sent: number;
  done: number;
  failed: { path: string; fault: Fault }[];
  running: boolean;
  cancel: AbortController;
}

/** The browser opens six connections to one origin, and the pages need some too. */
const parallel = 3;

const batches = signal<Batch[]>([]);

function update(keep = (_: Batch) => true) {
  batches.value = batches.value.filter(keep);
}

addEventListener("beforeunload", (event) => batches.value.some((batch) => batch.running) && event.preventDefault());

/** Uploads into a folder, asking first if that would replace something among its entries. */
export function upload(place: Place, items: Item[], present: Entry[]) {
  const tops = new Set(items.map((item) => item.path.split("/")[0]));
  const taken = new Set(present.map((entry) => entry.name).filter((name) => tops.has(name)));
  const name = tops.size === 1 ? [...tops][0] : count(tops.size, "item");
  const start = async () => void run(place, name, items, taken);
  if (taken.size === 0) return items.length > 0 && void start();
  const names = [...taken].slice(0, 8).join(", ") + (taken.size > 8 ? " and more" : "");
  const text = `This folder already has ${names}. Files of the same name are replaced; other files in a folder stay.`;
  confirmDanger("Replace what is there?", text, "Replace", start);
}

async function run({ computer, folder }: Place, name: string, items: Item[], replaced: Set<string>) {
  const total = items.reduce((sum, item) => sum + (item.file?.size ?? 0), 0);
  const batch: Batch = {
    name,
    items: items.length,
    bytes: total,
    sent: 0,
    done: 0,
    failed: [],
    running: true,
    cancel: new AbortController(),
  };
  const { signal } = batch.cancel;
  batches.value = [...batches.value, batch];

  function send({ path, file }: Item) {
    if (!file) return post(routeOf(computer, "/files/folder"), { path: within(folder, path) });
    const route = routeOf(computer, "/files/content", { path: within(folder, path), overwrite: replaced.has(path.split("/")[0]) });
    return putFile(route, file, signal, (more) => {
      batch.sent += more;
      update();
    });
  }
  const queue = items.values();
  async function work() {
    for (const item of queue) {
      if (signal.aborted) return;
      try {
        await send(item);
        batch.done++;
      } catch (error) {
        if (!signal.aborted) batch.failed.push({ path: item.path, fault: asFault(error) });
      }
      update();
    }
  }
  await Promise.all(Array.from({ length: parallel }, work));
  batch.running = false;
  update((other) => other !== batch || batch.failed.length > 0);
  if (batch.failed.length > 0) return;
  toast(batch.done === batch.items ? `Uploaded ${name}.` : `Stopped uploading ${name}, after ${count(batch.done, "file")}.`);
}

/** The uploads that are under way or have failed. They go on when the owner moves to another page. */
export function Uploads() {
  return batches.value.map((batch) => (
    <section key={batch} class="card upload" aria-label={`Upload of ${batch.name}`}>
      <div class="row">
        <strong class="clip grow">
          {batch.running ? `Uploading ${batch.name}` : `${batch.failed.length} of ${count(batch.items, "file")} failed to upload`}
        </strong>
        {batch.running ? (
          <IconButton icon="close" label="Cancel upload" onClick={() => batch.cancel.abort()} />
        ) : (
          <IconButton icon="close" label="Dismiss" onClick={() => update((other) => other !== batch)} />
        )}
      </div>
      {batch.running && <progress value={batch.sent + batch.done} max={batch.bytes + batch.items} />}
      {batch.running && (
        <small>
          {bytes(batch.sent)} of {bytes(batch.bytes)}
          {batch.items > 1 && ` · ${batch.done.toLocaleString()} of ${count(batch.items, "file")}`}
        </small>
      )}
      {batch.failed.length > 0 && <pre>{batch.failed.map(({ path }) => path).join("\n")}</pre>}
      {batch.failed.length > 0 && <Problem fault={batch.failed[0].fault} />}
    </section>
  ));
}
