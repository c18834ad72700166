import { toastFault } from "../ui/toast";
import type { Modifier } from "./protocol";
import type { Session } from "./session";

const apple = /Mac|iPhone|iPad/.test(navigator.platform);
const namedKeys = /^(Enter|Tab|Escape|Backspace|Delete|Insert|Home|End|Page(Up|Down)|Arrow\w+|F\d\d?|ContextMenu|Pause|PrintScreen)$/;
/** Stands in the field, since a phone's keyboard sends no Backspace when there is nothing to delete. */
const filler = "\u200b";

const isCharacter = (key: string) => [...key].length === 1;

/** The modifiers that the computer should hold for an event. On a Mac, Command does what Ctrl does there. */
export function modifiersOf(event: KeyboardEvent | MouseEvent): Modifier[] {
  const held = {
    ctrl: event.ctrlKey || (apple && event.metaKey),
    shift: event.shiftKey,
    alt: event.altKey,
    super: !apple && event.metaKey,
  };
  // AltGr and Option choose a character. Windows reports the first as Ctrl with Alt.
  const typing = "key" in event && isCharacter(event.key);
  if (typing && (event.getModifierState("AltGraph") || (apple && event.altKey && !held.ctrl))) held.ctrl = held.alt = false;
  return (["ctrl", "shift", "alt", "super"] as const).filter((name) => held[name]);
}

/** The key to press: what the owner's own layout made of it, but a Latin letter in a shortcut. */
function keyOf(event: KeyboardEvent, modifiers: Modifier[]): string | undefined {
  if (!isCharacter(event.key)) return namedKeys.test(event.key) ? event.key : undefined;
  if (modifiers.every((name) => name === "shift")) return event.key;
  const key = event.key > "\x7f" ? (/^Key([A-Z])$/.exec(event.code)?.[1] ?? event.key) : event.key;
  if (!/^[a-z]$/i.test(key)) return key;
  return event.shiftKey ? key.toUpperCase() : key.toLowerCase();
}

/** Presses and releases one chord. */
export function tap(session: Session, key: string, modifiers: Modifier[] = []) {
  session.input({ kind: "keyDown", key, modifiers });
  session.input({ kind: "keyUp", key, modifiers: [] });
}

/** Sends what is typed in the field to the computer, until the signal aborts. Shift+Esc calls leave. */
export function captureKeyboard(session: Session, field: HTMLTextAreaElement, leave: () => void, signal: AbortSignal) {
  const on = <K extends keyof HTMLElementEventMap>(type: K, listener: (event: HTMLElementEventMap[K]) => void) =>
    field.addEventListener(type, listener, { signal });
  /** What each held key was sent as, since it may mean something else by the time it comes up. */
  const down = new Map<string, string>();
  /** The text that last crossed. Pasting it again would undo a copy made from one of the computer's menus. */
  let crossed: string | undefined;
  /** A paste shortcut that waits for the browser to hand over its clipboard. */
  let waitingPaste: (() => void) | undefined;

  function finishPaste() {
    waitingPaste?.();
    waitingPaste = undefined;
  }

  function empty() {
    field.value = filler;
    delete field.dataset.composing;
  }

  function awaitCopy() {
    session.onClipboard = (text) => navigator.clipboard.writeText(text).then(() => (crossed = text), toastFault);
    session.input({ kind: "awaitCopy" });
  }

  // Alt or Super pressed alone would open a menu, and the owner mostly means them for their own desktop.
  const syncModifiers = (event: KeyboardEvent) =>
    session.input({
      kind: "modifiers",
      modifiers: modifiersOf(event).filter((name) => name === "ctrl" || name === "shift"),
    });

  on("keydown", (event) => {
    finishPaste();
    const processedByInputMethod = 229;
    if (event.isComposing || event.keyCode === processedByInputMethod) return;
    const modifiers = modifiersOf(event);
    const key = keyOf(event, modifiers);
    if (!key) return event.repeat || syncModifiers(event);
    const chord = [...modifiers, key.toLowerCase()].join("+");
    if (/^(ctrl\+(shift\+)?v|shift\+insert)$/.test(chord)) {
      waitingPaste = () => {
        session.input({ kind: "keyDown", key, modifiers });
        session.input({ kind: "keyUp", key, modifiers });
      };
      return setTimeout(finishPaste, 200);
    }
    event.preventDefault();
    if (chord === "shift+escape") return leave();
    if (/^ctrl\+(shift\+c|c|x|insert)$/.test(chord)) awaitCopy();
    const before = down.get(event.code);
    if (before && before !== key) session.input({ kind: "keyUp", key: before, modifiers });
    session.input({ kind: "keyDown", key, modifiers });
    // A Mac sends no release for a key pressed with Command, and a phone's keys have no code to match one by.
    if ((apple && event.metaKey) || !event.code) session.input({ kind: "keyUp", key, modifiers });
    else down.set(event.code, key);
  });

  on("keyup", (event) => {
    finishPaste();
    const key = down.get(event.code);
    down.delete(event.code);
    if (key) session.input({ kind: "keyUp", key, modifiers: event.getModifierState("AltGraph") || apple ? [] : modifiersOf(event) });
    else syncModifiers(event);
  });

  on("paste", (event) => {
    event.preventDefault();
    const text = event.clipboardData?.getData("text/plain").replaceAll("\r\n", "\n");
    if (text && text !== crossed) {
      if (!session.input({ kind: "setClipboard", text })) {
        waitingPaste = undefined;
        return;
      }
      crossed = text;
    }
    waitingPaste ??= () => tap(session, "v", ["ctrl"]);
    finishPaste();
  });

  on("compositionstart", () => {
    field.dataset.composing = "";
  });
  on("compositionend", (event) => {
    if (event.data) session.input({ kind: "text", text: event.data });
    empty();
  });
  on("beforeinput", (event) => {
    if (event.isComposing || event.inputType.includes("Composition")) return;
    event.preventDefault();
    if (event.inputType === "insertText" && event.data) session.input({ kind: "text", text: event.data });
    else if (event.inputType === "insertLineBreak") tap(session, "Enter");
    else if (event.inputType === "deleteContentBackward") tap(session, "Backspace");
  });

  on("focus", empty);
  on("blur", () => {
    down.clear();
    session.input({ kind: "release" });
  });
  empty();
}
