import { useEffect, useState } from "preact/hooks";
import { download, post, remove, routeOf } from "../api/client";
import { useQuery } from "../api/query";
import type { Computer } from "../api/types";
import { Badge, Dot } from "../ui/badge";
import { Button, IconButton } from "../ui/button";
import { confirmDanger, Dialog, openDialog } from "../ui/dialog";
import { Empty } from "../ui/empty";
import { bytes, duration } from "../ui/format";
import { Problem } from "../ui/notice";
import { type Column, Table } from "../ui/table";
import { Clock } from "../ui/time";
import { toast } from "../ui/toast";

export interface Recording {
  id: string;
  startedAt: string;
  seconds: number;
  bytes: number;
  running: boolean;
  endedBy?: "owner" | "time-limit" | "size-limit" | "computer";
}

const earlyEndings = { "time-limit": "Time limit", "size-limit": "Size limit", computer: "Computer stopped" };

const useRecordings = (computer: Computer) => useQuery<Recording[]>(routeOf(computer, "/recordings"), ["recordings"]);

const showRecordings = (computer: Computer) => openDialog(<RecordingsDialog computer={computer} />);

/** Starts and stops a recording, and opens the list of them. */
export function RecordButtons({ computer }: { computer: Computer }) {
  const recordings = useRecordings(computer).data ?? [];
  const running = recordings.find((r) => r.running);
  async function stop() {
    const saved = await post<Recording>(routeOf(computer, "/recordings/stop"));
    toast(`Saved ${duration(1000 * saved.seconds)} of video under Recordings.`);
  }
  return (
    <>
      {recordings.some((r) => !r.running) && (
        <Button kind="quiet" onClick={() => showRecordings(computer)}>
          Recordings
        </Button>
      )}
      {running ? (
        <Button onClick={stop} aria-label="Stop recording">
          <Dot tone="bad" pulse /> Stop recording <Elapsed since={running.startedAt} />
        </Button>
      ) : (
        computer.state === "running" && (
          <Button icon="record" onClick={() => post(routeOf(computer, "/recordings/start"))}>
            Record
          </Button>
        )
      )}
    </>
  );
}

function Elapsed({ since }: { since: string }) {
  const [now, setNow] = useState(Date.now());
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.max(0, Math.floor((now - Date.parse(since)) / 1000));
  return <span class="mono">{`${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`}</span>;
}

function RecordingsDialog({ computer }: { computer: Computer }) {
  const { data, error } = useRecordings(computer);
  const finished = data?.filter((r) => !r.running);
  const pathOf = (r: Recording) => routeOf(computer, `/recordings/${r.id}`);
  const confirmDelete = (r: Recording) =>
    confirmDanger("Delete this recording?", "Its file is removed from this machine.", "Delete", async () => {
      await remove(pathOf(r));
      showRecordings(computer);
    });
  const columns: Column<Recording>[] = [
    {
      title: "Started",
      cell: (r) => (
        <div class="row wrap">
          <Clock at={r.startedAt} />
          {r.endedBy && r.endedBy !== "owner" && <Badge tone="warn">{earlyEndings[r.endedBy]}</Badge>}
        </div>
      ),
    },
    { title: "Length", width: 100, end: true, cell: (r) => duration(1000 * r.seconds) },
    { title: "Size", width: 80, end: true, minor: true, cell: (r) => bytes(r.bytes) },
    {
      title: "Actions",
      width: 104,
      end: true,
      untitled: true,
      cell: (r) => (
        <>
          <IconButton icon="download" label="Download" onClick={() => download(pathOf(r))} />
          <IconButton icon="trash" label="Delete" onClick={() => confirmDelete(r)} />
        </>
      ),
    },
  ];
  return (
    <Dialog title="Recordings">
      {error && <Problem fault={error} />}
      {finished?.length === 0 && <Empty icon="record" title="No recordings" text="Choose Record, or run `computer-mcp record start`." />}
      {!!finished?.length && <Table label="Recordings" columns={columns} rows={finished} keyOf={(r) => r.id} />}
    </Dialog>
  );
}
