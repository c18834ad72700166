import "./notice.css";
import type { ComponentChildren } from "preact";
import type { Fault } from "../api/fault";
import type { Tone } from "./badge";
import { sentence } from "./format";
import { Icon, type IconName } from "./icon";

/** A sentence in which `backticks` mark commands, as in the daemon's hints. */
export function Prose({ text }: { text: string }) {
  return <p class="muted written">{text.split(/`([^`]*)`/).map((part, i) => (i % 2 ? <code key={part}>{part}</code> : part))}</p>;
}

interface Props {
  tone: Tone;
  icon?: IconName;
  title?: string;
  children?: ComponentChildren;
}

export function Notice({ tone, icon = "info", title, children }: Props) {
  return (
    <div class="notice" data-tone={tone} role={tone === "bad" ? "alert" : "status"}>
      <Icon name={icon} />
      <div class="grow">
        {title && <strong class="written">{title}</strong>}
        {children}
      </div>
    </div>
  );
}

/** An error, with its cause and the next step. */
export function Problem({ fault }: { fault: Fault }) {
  return (
    <Notice tone="bad" icon="alert" title={sentence(fault.message)}>
      {fault.hint && <Prose text={fault.hint} />}
    </Notice>
  );
}
