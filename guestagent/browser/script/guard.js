// The page may shift between aiming and acting. While a guard is armed, input that would land elsewhere is swallowed.

import { elementAt, elementOf, focusedElement, holds, Refusal } from "./nodes.js";
import { pause } from "./rest.js";
import { covered, reaches } from "./target.js";

/** A guard that was never disarmed must not swallow a person's input for long. */
const guardLife = 8000;

/** @type {{element: Element, until: number, verdict: "" | "hit" | Refusal} | null} */
let pressGuard = null;

/** @type {{element: Element, until: number} | null} */
let textGuard = null;

/**
 * Whether input on the element goes to another document.
 * @param {Element} element
 */
const unheard = (element) => element.matches("iframe, frame, embed, object");

/** @param {Event} event */
function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** @param {MouseEvent} event */
function checkPress(event) {
  if (!pressGuard || !event.isTrusted || Date.now() > pressGuard.until) return;
  if (!pressGuard.verdict) {
    const hit = elementAt(event.clientX, event.clientY);
    const { element } = pressGuard;
    if (!element.isConnected) pressGuard.verdict = new Refusal("stale");
    else if (reaches(element, hit)) pressGuard.verdict = "hit";
    else pressGuard.verdict = hit ? covered(element, hit) : new Refusal("moving");
  }
  if (pressGuard.verdict !== "hit") swallow(event);
}

/** @param {Event} event */
function checkText(event) {
  if (!textGuard || !event.isTrusted) return;
  const { element, until } = textGuard;
  textGuard = null;
  if (Date.now() < until && !holds(element, focusedElement())) swallow(event);
}

/** @type {PromiseWithResolvers<boolean> | null} */
let pointerArrival = null;

/** @param {Event} event */
function notePointer(event) {
  if (event.isTrusted) pointerArrival?.resolve(true);
}

/**
 * Begins to listen for the pointer, which is about to move onto the element.
 * @param {number} id
 */
export function expectPointer(id) {
  pointerArrival = Promise.withResolvers();
  if (unheard(elementOf(id))) pointerArrival.resolve(true);
  watchInput();
}

export function pointerCame() {
  return Promise.race([pointerArrival?.promise, pause(100).then(() => false)]);
}

/** Listens before the page can. Each arming calls it again, because document.open() removes every listener. */
export function watchInput() {
  for (const type of /** @type {const} */ (["pointerdown", "mousedown", "pointerup", "mouseup", "click"])) {
    addEventListener(type, checkPress, true);
  }
  addEventListener("beforeinput", checkText, true);
  addEventListener("pointermove", notePointer, true);
}

/**
 * Guards the next press.
 * @param {number} id
 */
export function arm(id) {
  const element = elementOf(id);
  pressGuard = { element, until: Date.now() + guardLife, verdict: unheard(element) ? "hit" : "" };
  watchInput();
}

/** Returns whether the press arrived, and refuses if it was swallowed. */
export function disarm() {
  const verdict = pressGuard?.verdict;
  pressGuard = null;
  if (verdict instanceof Refusal) throw verdict;
  return verdict === "hit";
}

/**
 * Guards the next text, which belongs in the element that has the focus now. Null ends the guard.
 * @param {Element | null} element
 */
export function guardText(element) {
  textGuard = element && { element, until: Date.now() + guardLife };
  watchInput();
}
