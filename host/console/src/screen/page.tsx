import "./page.css";
import type { RefObject } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { routeOf } from "../api/client";
import type { Computer } from "../api/types";
import type { PageProps } from "../app/pages";
import { NotRunning } from "../computers/power";
import { Badge } from "../ui/badge";
import { Button, IconButton } from "../ui/button";
import { openDialog } from "../ui/dialog";
import { Segmented } from "../ui/field";
import { sentence } from "../ui/format";
import { Menu, MenuItem } from "../ui/menu";
import { Page } from "../ui/page";
import { ClipboardDialog } from "./clipboard";
import { tap } from "./keyboard";
import type { Modifier } from "./protocol";
import { RecordButtons } from "./recordings";
import { type Choice, Session } from "./session";
import { focusKeys, ScreenView } from "./view";

const choices: { value: Choice; label: string }[] = [
  { value: "auto", label: "Auto" },
  { value: "lossless", label: "Lossless" },
  { value: "video", label: "Video" },
];

/** Keys that a browser keeps for itself, or that a phone's keyboard lacks. */
const keys: [label: string, key: string, ...Modifier[]][] = [
  ["Esc", "Escape"],
  ["Tab", "Tab"],
  ["Ctrl+A", "a", "ctrl"],
  ["Ctrl+C", "c", "ctrl"],
  ["Ctrl+V", "v", "ctrl"],
  ["Ctrl+T", "t", "ctrl"],
  ["Ctrl+W", "w", "ctrl"],
  ["Ctrl+N", "n", "ctrl"],
  ["Shift+Esc", "Escape", "shift"],
];

export function ScreenPage({ computer }: PageProps) {
  if (computer.state === "running") return <Running computer={computer} />;
  return <NotRunning title="Screen" computer={computer} actions={<RecordButtons computer={computer} />} />;
}

function Running({ computer }: PageProps) {
  const [choice, setChoice] = useState(choices.find((c) => c.value === localStorage.getItem("picture"))?.value ?? "auto");
  const [actualSize, setActualSize] = useState(false);
  const session = useMemo(() => new Session(routeOf(computer, "/screen"), choice), []);
  const field = useRef<HTMLTextAreaElement>(null);
  const [full, toggleFull] = useFullScreen();
  const held = session.held.value;
  const screen = session.screen.value ?? computer.screen;

  useEffect(() => focusKeys(field), [full]);

  function choose(next: Choice) {
    localStorage.setItem("picture", next);
    setChoice(next);
    session.choose(next);
  }
  const control = (
    <Button
      data-control
      kind={held ? "plain" : "primary"}
      icon={held ? "leave" : "pointer"}
      disabled={!held && !session.live.value}
      onClick={() => session.control(held ? "release" : "take")}
    >
      {held ? "Release" : "Take control"}
    </Button>
  );
  const actions = (
    <>
      <RecordButtons computer={computer} />
      {!full && control}
    </>
  );
  return (
    <Page title="Screen" lead={<Holder computer={computer} held={held} />} actions={actions} fill>
      <div class="screen-stage card" data-full={full || undefined}>
        <ScreenView
          computer={computer}
          session={session}
          actualSize={actualSize}
          field={field}
          onLeave={() => document.querySelector<HTMLElement>("[data-control]")?.focus()}
        />
        <div class="screen-bar row wrap">
          <Segmented label="Picture" value={choice} options={choices} onChange={choose} />
          <small class="grow clip" title={session.videoFault.value}>
            {session.videoFault.value
              ? `Showing lossless: ${sentence(session.videoFault.value)}`
              : `${screen.width} × ${screen.height}${session.showing.value ? ` · ${session.showing.value}` : ""}`}
          </small>
          {held && <ControlTools session={session} field={field} />}
          <IconButton
            icon="search"
            label={actualSize ? "Fit to window" : "Actual size"}
            aria-pressed={actualSize}
            onClick={() => setActualSize(!actualSize)}
          />
          {document.fullscreenEnabled && (
            <IconButton icon={full ? "close" : "expand"} label={full ? "Leave full screen" : "Full screen"} onClick={toggleFull} />
          )}
          {full && control}
        </div>
      </div>
    </Page>
  );
}

function Holder({ computer: { lease }, held }: { computer: Computer; held: boolean }) {
  let badge = <Badge>View only</Badge>;
  let text = "Nobody has control.";
  if (held) {
    badge = <Badge tone="accent">You have control</Badge>;
    text = "Agents wait until you release it.";
  } else if (lease.owner) {
    text = "You have control in another window.";
  } else if (lease.held) {
    badge = <Badge tone="good">{lease.holder} has control</Badge>;
    text = "Taking control stops its action.";
  }
  return (
    <div class="screen-holder row wrap" role="status">
      {badge} {text}
    </div>
  );
}

function ControlTools({ session, field }: { session: Session; field: RefObject<HTMLTextAreaElement> }) {
  return (
    <>
      <small class="screen-hint">
        <kbd>Shift</kbd> <kbd>Esc</kbd> frees the keyboard
      </small>
      <Menu label="Send keys" face="Keys">
        {keys.map(([label, key, ...modifiers]) => (
          <MenuItem key={label} onClick={() => tap(session, key, modifiers)}>
            {label}
          </MenuItem>
        ))}
      </Menu>
      <IconButton icon="keyboard" label="Type" onClick={() => field.current?.focus({ preventScroll: true })} />
      <IconButton icon="clipboard" label="Clipboard" onClick={() => openDialog(<ClipboardDialog session={session} />)} />
    </>
  );
}

/** The whole page fills the screen, so that its messages still show. A browser that can then hands over its own shortcuts. */
function useFullScreen(): [boolean, () => Promise<void>] {
  const [full, setFull] = useState(false);
  useEffect(() => {
    const { keyboard } = navigator as { keyboard?: { lock(): Promise<void>; unlock(): void } };
    function changed() {
      setFull(document.fullscreenElement !== null);
      if (document.fullscreenElement) keyboard?.lock().catch(() => {});
      else keyboard?.unlock();
    }
    document.addEventListener("fullscreenchange", changed);
    return () => {
      document.removeEventListener("fullscreenchange", changed);
      if (document.fullscreenElement) void document.exitFullscreen();
    };
  }, []);
  return [full, async () => (full ? document.exitFullscreen() : document.documentElement.requestFullscreen())];
}
