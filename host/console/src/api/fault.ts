/** The body of every failed request. */
export interface FaultBody {
  error: string;
  message: string;
  hint?: string;
}

/** An error with a stable code, its cause, and the next step. */
export class Fault extends Error {
  readonly code: string;
  readonly hint: string;

  constructor(body: FaultBody) {
    super(body.message);
    this.code = body.error;
    this.hint = body.hint ?? "";
  }
}

export const asFault = (error: unknown): Fault =>
  error instanceof Fault ? error : new Fault({ error: "internal", message: error instanceof Error ? error.message : String(error) });

export const unreachable = () =>
  new Fault({ error: "unreachable", message: "the daemon does not answer", hint: "Run `computer-mcp open` to start it." });
