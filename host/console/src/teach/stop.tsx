import type { ComponentChildren } from "preact";
import type { Computer } from "../api/types";
import { pageOf } from "../app/router";
import { LinkButton } from "../ui/button";
import { sentence } from "../ui/format";
import { Notice } from "../ui/notice";
import { Words } from "./workflow";

export interface Picture {
  mimeType: string;
  data: string;
}

export const pictureURL = ({ mimeType, data }: Picture) => `data:${mimeType};base64,${data}`;

export interface Run {
  outcome: "completed" | "stopped";
  outputs: Record<string, string>;
  ms: number;
  step?: number;
  doing?: string;
  reason?: string;
  committed?: boolean;
  screen?: Picture;
}

/** Where a run stopped and why, with the screen as it was. The children say how to go on. */
export function Stop({ computer, title, run, children }: { computer: Computer; title: string; run: Run; children: ComponentChildren }) {
  return (
    <Notice tone="warn" icon="alert" title={title}>
      <div class="stack tight">
        <p>
          <Words text={run.doing ?? ""} />
        </p>
        <p class="muted written">{sentence(run.reason ?? "")}</p>
        {run.screen && <img class="picture stop-screen" src={pictureURL(run.screen)} alt="The screen where it stopped" />}
        {children}
        <div>
          <LinkButton icon="screen" href={pageOf(computer)}>
            Go to Screen
          </LinkButton>
        </div>
      </div>
    </Notice>
  );
}

/** Says who has control, if running now would stop an agent. */
export function Displaces({ computer: { lease } }: { computer: Computer }) {
  return lease.held && !lease.owner ? <small class="written">{lease.holder} has control. Running now takes it away.</small> : null;
}

export const mustTake = ({ lease }: Computer) => lease.held && !lease.owner;
