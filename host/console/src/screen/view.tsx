import "./view.css";
import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Computer, Size } from "../api/types";
import { sentence } from "../ui/format";
import { Icon } from "../ui/icon";
import { captureKeyboard } from "./keyboard";
import { capturePointer } from "./pointer";
import type { Point } from "./protocol";
import type { Session } from "./session";

interface Props {
  computer: Computer;
  session: Session;
  /** One pixel of the computer for each of the page, scrolling if need be. */
  actualSize?: boolean;
  /** The field that takes the owner's keys. Focusing it opens a phone's keyboard. */
  field: RefObject<HTMLTextAreaElement>;
  /** Moves the focus out of the picture. */
  onLeave(): void;
}

const placeOf = (at: Point, screen: Size) => ({ left: `${(100 * at.x) / screen.width}%`, top: `${(100 * at.y) / screen.height}%` });

/** Gives the keyboard to the computer, unless that would cover half of a phone's screen with keys. */
export function focusKeys(field: Props["field"]) {
  if (!matchMedia("(pointer: coarse)").matches) field.current?.focus({ preventScroll: true });
}

/** A session's picture, as large as its box allows, which takes the owner's input while the session has control. */
export function ScreenView({ computer, session, actualSize, field, onLeave }: Props) {
  const picture = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const video = useRef<HTMLVideoElement>(null);
  const held = session.held.value;
  const screen = session.screen.value ?? computer.screen;
  const cursor = session.cursor.value;

  useEffect(() => (canvas.current && video.current ? session.attach(canvas.current, video.current) : undefined), [session]);
  useLayoutEffect(() => {
    const keys = field.current;
    if (!held || !keys || !picture.current) return;
    const capture = new AbortController();
    const focus = () => keys.focus({ preventScroll: true });
    captureKeyboard(session, keys, onLeave, capture.signal);
    capturePointer(session, picture.current, focus, capture.signal);
    focusKeys(field);
    return () => capture.abort();
  }, [session, held]);

  return (
    <div class="screen-view" data-actual={actualSize || undefined} style={{ "--width": screen.width, "--height": screen.height }}>
      <div
        ref={picture}
        class="screen-picture"
        data-mode={session.showing.value}
        data-live={session.live.value}
        data-held={held}
        style={{
          cursor: held && cursor ? `url(data:image/png;base64,${cursor.png}) ${cursor.x} ${cursor.y}, default` : undefined,
        }}
      >
        <canvas ref={canvas} role="img" aria-label={`The screen of ${computer.name}`} />
        <video ref={video} autoplay muted playsInline disablePictureInPicture tabIndex={-1} />
        <Marks session={session} screen={screen} />
        {held && <KeyField session={session} screen={screen} field={field} />}
      </div>
      {!session.live.value && (
        <p class="screen-waiting row" role="status">
          <Icon name="spinner" />
          {session.fault.value ? sentence(session.fault.value.message) : session.showing.value ? "Reconnecting…" : "Connecting…"}
        </p>
      )}
    </div>
  );
}

/** The cursor and the agent's last click. Only this is drawn again when the pointer moves. */
function Marks({ session, screen }: { session: Session; screen: Size }) {
  const [at, cursor, click] = [session.pointer.value, session.cursor.value, session.click.value];
  return (
    <>
      {click && <span key={click.serial} class="screen-click" style={placeOf(click, screen)} />}
      {at && cursor && (
        <img
          class="screen-cursor"
          alt=""
          src={`data:image/png;base64,${cursor.png}`}
          style={{ ...placeOf({ x: at.x - cursor.x, y: at.y - cursor.y }, screen), width: `${(100 * cursor.width) / screen.width}%` }}
        />
      )}
    </>
  );
}

/** It follows the pointer, so that an input method's candidates appear near where the owner clicked. */
function KeyField({ session, screen, field }: Pick<Props, "session" | "field"> & { screen: Size }) {
  const at = session.pointer.value ?? { x: 0, y: 0 };
  return (
    <textarea
      ref={field}
      class="screen-keys"
      style={placeOf({ x: Math.min(at.x, 0.6 * screen.width), y: Math.min(at.y, 0.9 * screen.height) }, screen)}
      rows={1}
      aria-label="The computer's keyboard. Press Shift+Escape to leave."
      autocomplete="off"
      autocapitalize="off"
      autocorrect="off"
      spellcheck={false}
    />
  );
}
