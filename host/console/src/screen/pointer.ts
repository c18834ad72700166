import { modifiersOf } from "./keyboard";
import type { Modifier, Point } from "./protocol";
import type { Session } from "./session";

/** The buttons by their bits in PointerEvent.buttons, which has right before middle. */
const buttonBits = [1, 4, 2, 8, 16];
/** How far a notch of the wheel scrolls, in the computer's pixels. */
const notchPixels = 100;
const longPressMs = 500;
/** How far a finger may slip and still tap, in the browser's pixels. */
const slip = 8;

const isLong = (start: Event, now: Event) => now.timeStamp - start.timeStamp >= longPressMs;

/**
 * Sends the pointer's events on the picture to the computer, until the signal aborts. A finger taps to click
 * and slides to scroll; after a long press it drags, or lifts for the right button.
 */
export function capturePointer(session: Session, picture: HTMLElement, focus: () => void, signal: AbortSignal) {
  const on = <K extends keyof HTMLElementEventMap>(type: K, listener: (event: HTMLElementEventMap[K]) => void) =>
    picture.addEventListener(type, listener, { signal, passive: false });
  let buttons = 0;
  const unsent = { right: 0, down: 0, at: 0 };
  let finger: { start: PointerEvent; last: Point; is: "resting" | "scroll" | "drag" } | undefined;

  function pointOf(event: MouseEvent): Point {
    const box = picture.getBoundingClientRect();
    const { width, height } = session.screen.peek() ?? box;
    const along = (fraction: number, size: number) => Math.min(size - 1, Math.max(0, Math.floor(fraction * size)));
    return { x: along((event.clientX - box.left) / box.width, width), y: along((event.clientY - box.top) / box.height, height) };
  }

  const setButton = (at: Point, button: number, down: boolean, modifiers: Modifier[] = []) =>
    session.input({ kind: down ? "buttonDown" : "buttonUp", ...at, button, modifiers });

  // A second button makes no pointerdown, so every event is compared with the buttons held before it.
  function mouse(event: PointerEvent) {
    const at = pointOf(event);
    if (event.type === "pointermove" && !picture.hasPointerCapture(event.pointerId) && buttons === 0)
      return session.input({ kind: "move", ...at });
    const changed = event.buttons ^ buttons;
    buttons = event.buttons;
    if (!changed) session.input({ kind: "move", ...at });
    for (const [button, bit] of buttonBits.entries()) if (changed & bit) setButton(at, button, (buttons & bit) !== 0, modifiersOf(event));
  }

  function scroll(at: Point, right: number, down: number, modifiers: Modifier[]) {
    unsent.right += right;
    unsent.down += down;
    const notches = { right: Math.trunc(unsent.right), down: Math.trunc(unsent.down) };
    unsent.right -= notches.right;
    unsent.down -= notches.down;
    if (notches.right || notches.down) session.input({ kind: "wheel", ...at, ...notches, modifiers });
  }

  function slide(event: PointerEvent) {
    if (!finger || !event.isPrimary) return;
    const [from, at] = [pointOf(finger.start), pointOf(event)];
    const far = Math.hypot(event.clientX - finger.start.clientX, event.clientY - finger.start.clientY) > slip;
    if (far && finger.is === "resting") finger.is = isLong(finger.start, event) && setButton(from, 0, true) ? "drag" : "scroll";
    if (finger.is === "drag") session.input({ kind: "move", ...at });
    if (finger.is !== "scroll") return;
    scroll(from, (finger.last.x - at.x) / notchPixels, (finger.last.y - at.y) / notchPixels, []);
    finger.last = at;
  }

  function lift(cancelled: boolean, event: PointerEvent) {
    if (!finger) return;
    if (finger.is === "drag") setButton(pointOf(event), 0, false);
    else if (!cancelled && finger.is !== "scroll")
      for (const down of [true, false]) setButton(pointOf(finger.start), isLong(finger.start, event) ? 2 : 0, down);
    finger = undefined;
  }

  on("pointerdown", (event) => {
    event.preventDefault();
    if (event.pointerType !== "touch") {
      focus();
      picture.setPointerCapture(event.pointerId);
      return mouse(event);
    }
    // A second finger zooms the page.
    if (!event.isPrimary) return lift(true, event);
    finger = { start: event, last: pointOf(event), is: "resting" };
  });
  on("pointermove", (event) => (event.pointerType === "touch" ? slide(event) : mouse(event)));
  for (const type of ["pointerup", "pointercancel"] as const)
    on(type, (event) => (event.pointerType === "touch" ? lift(type === "pointercancel", event) : mouse(event)));

  on("wheel", (event) => {
    event.preventDefault();
    const perNotch = [notchPixels, 3, 1][event.deltaMode] ?? notchPixels;
    // A wheel's notch is of any size from one system to the next, so a turn after a rest always counts.
    const rested = event.timeStamp - unsent.at > 200;
    const notches = (delta: number) => (rested ? Math.sign(delta) * Math.max(1, Math.round(Math.abs(delta) / perNotch)) : delta / perNotch);
    if (rested) unsent.right = unsent.down = 0;
    unsent.at = event.timeStamp;
    const sideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
    scroll(pointOf(event), sideways ? notches(event.deltaX) : 0, sideways ? 0 : notches(event.deltaY), modifiersOf(event));
  });
  // These would open the browser's own menu, move its focus, or take it back a page.
  for (const type of ["contextmenu", "auxclick", "mousedown", "pointerup", "touchend"] as const)
    on(type, (event) => event.preventDefault());
}
