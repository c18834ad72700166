import { signal } from "@preact/signals";
import { lines, request, withBody } from "../api/client";
import { asFault, type Fault, unreachable } from "../api/fault";
import type { Run } from "./stop";

export interface Row {
  row: number;
  state: "completed" | "stopped" | "unknown" | "pending";
  ran: boolean;
  inputs: Record<string, string>;
  outputs?: Record<string, string>;
  reason?: string;
}

interface Summary {
  row?: number;
  stop?: Run;
}

/** How often a paused batch is asked whether its last row has ended. */
const pollMs = 200;

/** A file of rows, and what the daemon last said of each. It is kept in this tab only; the daemon's journal has no inputs. */
export class Sheet {
  rows: Row[] = [];
  state: "idle" | "checking" | "running" | "pausing" = "idle";
  /** The row that ran last. */
  reached = 0;
  summary: Summary = {};
  fault?: Fault;
  /** Changes with everything above. */
  readonly version = signal(0);
  private results: string[] = [];
  private leaving = new AbortController();

  constructor(
    readonly name: string,
    private readonly path: string,
    private readonly revision: string,
    private readonly base64: string,
  ) {}

  count = (state: Row["state"]) => this.rows.filter((row) => row.state === state).length;

  /** Checks every row and runs none. It also records the owner's decisions, if any are given. */
  async check(decisions: object = {}) {
    await this.work("checking", () => this.read({ dryRun: true, ...decisions }));
  }

  async run(options: { take: boolean; again?: boolean }) {
    this.summary = {};
    this.leaving = new AbortController();
    await this.work("running", async () => {
      try {
        // The journal may know more than this tab, such as of a row that was cut off.
        await this.read({ dryRun: true });
        const resume = !options.again && this.count("pending") < this.rows.length;
        this.summary = await this.read({ resume, ...options }, this.leaving.signal);
      } catch (error) {
        if (this.state !== "pausing") throw error;
        await this.awaitPause();
      }
    });
  }

  /** The daemon finishes the row in progress once its caller has left. */
  pause() {
    this.state = "pausing";
    this.version.value++;
    this.leaving.abort();
  }

  save() {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob(this.results, { type: "text/csv" }));
    link.download = `${this.name.replace(/\.\w+$/, "")}-results.csv`;
    link.click();
    URL.revokeObjectURL(link.href);
  }

  private async awaitPause() {
    for (;;) {
      try {
        return await this.read({ dryRun: true });
      } catch (error) {
        if (asFault(error).code !== "computer_busy") throw error;
      }
      await new Promise((resolve) => setTimeout(resolve, pollMs));
    }
  }

  private async work(state: Sheet["state"], act: () => Promise<unknown>) {
    [this.state, this.fault] = [state, undefined];
    this.version.value++;
    await act().catch((error) => {
      this.fault = asFault(error);
    });
    this.state = "idle";
    this.version.value++;
  }

  private async read(options: object, leaving?: AbortSignal): Promise<Summary> {
    const body = { revision: this.revision, file: this.base64, ...options };
    const response = await request(this.path, { ...withBody("POST", body), signal: leaving });
    for await (const { result } of lines<{ text?: string; row?: Row; summary?: Summary }>(response)) {
      if (result?.summary) return result.summary;
      this.results[result?.row?.row ?? 0] = result?.text ?? "";
      if (!result?.row) continue;
      this.rows[result.row.row - 1] = result.row;
      if (!result.row.ran) continue;
      this.reached = result.row.row;
      this.version.value++;
    }
    throw unreachable();
  }
}

/** The bytes go as they are, since the daemon reads their encoding. */
export function readBase64(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
