// Finding a target, and a point at which input would reach it.

import { intersect } from "./lines.js";
import { describe } from "./names.js";
import { drawnParent, elementAt, elementOf, holds, idOf, queryDeep, Refusal } from "./nodes.js";
import { isDisabled } from "./roles.js";

/** @param {Element} element */
function isShown(element) {
  if (getComputedStyle(element).display === "contents") return true;
  const { width, height } = element.getBoundingClientRect();
  return width > 0 && height > 0 && element.checkVisibility({ visibilityProperty: true });
}

/**
 * Counts a selector's matches and describes the first few, those that show apart from those that do not.
 * @param {string} selector
 */
export function find(selector) {
  let matches;
  try {
    matches = queryDeep(selector);
  } catch {
    throw new Refusal(
      "invalid",
      `${JSON.stringify(selector)} is not a CSS selector; to find an element by its text, give browser_snapshot a query and use the ref`,
    );
  }
  const shown = matches.filter(isShown);
  const chosen = shown.length ? shown : matches;
  return { shown: shown.length > 0, count: chosen.length, ids: chosen.slice(0, 5).map(idOf), names: chosen.slice(0, 5).map(describe) };
}

/**
 * The field that a label stands for, or else the element itself.
 * @param {Element} element
 */
export function controlOf(element) {
  return (element instanceof HTMLLabelElement && element.control) || element;
}

/**
 * A drawn drop-down often keeps its input a few pixels wide, beside or under its text. This is the box that people click.
 * @param {Element} element
 */
function faceOf(element) {
  const least = 20;
  if (!(element instanceof HTMLInputElement) || element.role !== "combobox" || element.offsetWidth >= least) return null;
  let face = element.parentElement;
  while (face && face.offsetWidth < least) face = face.parentElement;
  return face && face.offsetHeight < 100 ? face : null;
}

/**
 * Whether input that lands on `hit` operates `element`.
 * @param {Element} element
 * @param {Element | null} hit
 */
export function reaches(element, hit) {
  if (!hit) return false;
  if (holds(element, hit)) return true;
  if (hit.closest("label")?.control === controlOf(element) || hit === controlOf(element)) return true;
  if (faceOf(element)?.contains(hit) && !hit.closest("button, a[href], [role=button]")) return true;
  // An icon that takes no pointer events is clicked through its button.
  return holds(hit, element) && hit.matches("button, a[href], [role=button]");
}

/**
 * The points worth trying: the middle of each line of the element, then towards its corners.
 * @param {Element} element
 */
function* candidates(element) {
  const range = new Range();
  range.selectNodeContents(element);
  const own = element.getClientRects();
  const viewport = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
  const parts = Array.from(own.length ? own : range.getClientRects(), (rect) => intersect(rect, viewport))
    .filter((part) => part.right > part.left && part.bottom > part.top)
    .slice(0, 4);
  for (const [across, down] of [
    [0.5, 0.5],
    [0.15, 0.5],
    [0.85, 0.5],
    [0.5, 0.15],
    [0.5, 0.85],
  ]) {
    for (const { left, top, right, bottom } of parts) {
      yield { x: left + (right - left) * Number(across), y: top + (bottom - top) * Number(down) };
    }
  }
}

/**
 * Names what lies over a target. The outermost part of it is what a person would name: the banner, not its button.
 * @param {Element} element
 * @param {Element} hit
 */
export function covered(element, hit) {
  if (holds(hit, element)) {
    const modal = document.querySelector("dialog:modal");
    if (modal) return new Refusal("covered", describe(modal));
    if (element.closest("[inert]") || getComputedStyle(element).pointerEvents === "none") return new Refusal("disabled");
  }
  let cover = hit;
  for (let e = drawnParent(hit); e && !holds(e, element); e = drawnParent(e)) {
    if (/fixed|absolute|sticky/.test(getComputedStyle(e).position)) cover = e;
  }
  return new Refusal("covered", describe(cover));
}

/** @param {Element} element */
function isMoving(element) {
  return document.getAnimations().some(({ playState, effect }) => {
    if (playState !== "running" || !(effect instanceof KeyframeEffect) || !effect.target) return false;
    if (Number(effect.getComputedTiming().endTime) > 1000 || !holds(effect.target, element)) return false;
    return effect.getKeyframes().some((frame) => /transform|translate|top|left|right|bottom/.test(Object.keys(frame).join()));
  });
}

/**
 * Scrolls to the element if need be, and returns a point in this frame at which a click reaches it.
 * @param {number} id
 * @param {{enabled?: boolean, still?: boolean, centre?: boolean}} need
 */
export function aim(id, need) {
  let element = elementOf(id);
  if (need.enabled && isDisabled(controlOf(element))) throw new Refusal("disabled");
  element = faceOf(element) ?? element;
  if (element instanceof HTMLInputElement && (!isShown(element) || element.offsetWidth <= 1)) {
    element = Array.from(element.labels ?? []).find(isShown) ?? element;
  }
  if (!isShown(element)) throw new Refusal("hidden");
  if (need.still && isMoving(element)) throw new Refusal("moving");
  /** @type {Element | null} */
  let cover = null;
  /** @type {(ScrollLogicalPosition | undefined)[]} */
  const places = need.centre ? ["center", "end", "start"] : [undefined, "center", "end", "start"];
  for (const block of places) {
    if (block) element.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
    for (const { x, y } of candidates(element)) {
      const hit = elementAt(x, y);
      if (reaches(element, hit)) return { x, y, scrolled: block !== undefined };
      if (block) cover ??= hit;
    }
  }
  throw cover ? covered(element, cover) : new Refusal("hidden");
}

/**
 * Where the content of a frame begins in this document, and how much it is scaled.
 * @param {number} id
 */
export function frameOrigin(id) {
  const frame = /** @type {HTMLElement} */ (elementOf(id));
  const box = frame.getBoundingClientRect();
  const style = getComputedStyle(frame);
  const scale = frame.offsetWidth ? box.width / frame.offsetWidth : 1;
  return {
    x: box.left + (frame.clientLeft + Number.parseFloat(style.paddingLeft)) * scale,
    y: box.top + (frame.clientTop + Number.parseFloat(style.paddingTop)) * scale,
    scale,
  };
}

/**
 * Carries a point inside a frame out to this document, and checks that nothing here lies over it.
 * @param {number} id
 * @param {{x: number, y: number}} inner
 */
export function through(id, inner) {
  const frame = elementOf(id);
  const origin = frameOrigin(id);
  const [x, y] = [origin.x + inner.x * origin.scale, origin.y + inner.y * origin.scale];
  const hit = elementAt(x, y);
  if (hit === frame) return { x, y };
  throw hit ? covered(frame, hit) : new Refusal("hidden");
}

/** @param {number} id */
export function hovered(id) {
  return controlOf(elementOf(id)).matches(":is(:hover)"); // Without a doctype, a bare :hover matches only links.
}

/** @param {number} id */
export function shows(id) {
  return isShown(elementOf(id));
}
