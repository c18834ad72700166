// What teaching and replay need to know of an element beyond its line in the outline.

import { tidy } from "./names.js";
import { drawnChildren, drawnParent, elementAt, elementOf, holds, idOf, queryDeep } from "./nodes.js";
import { contentOf, isSecret, roleOf } from "./roles.js";
import { controlOf, frameOrigin } from "./target.js";

/** @typedef {import("./nodes.js").Known} Known */

const operable = "a[href], button, input, select, textarea, [role=button], [role=checkbox], [onclick]";

/**
 * The elements at a point, innermost first. An unlisted container adds its first listed element as a stand-in.
 * In a frame, it gives the point in that frame's pixels.
 * @param {number} x
 * @param {number} y
 * @param {number} dragged an element to look through
 */
export function under(x, y, dragged) {
  const seeThrough = (/** @type {Known | null} */ e) => {
    while (e && e.computerId !== dragged) e = drawnParent(e);
    return e !== null;
  };
  let hit = elementAt(x, y);
  if (dragged && seeThrough(hit)) hit = document.elementsFromPoint(x, y).find((e) => !seeThrough(e)) ?? null;
  if (hit?.matches("iframe, frame")) {
    const origin = frameOrigin(idOf(hit));
    return { frame: idOf(hit), x: (x - origin.x) / origin.scale, y: (y - origin.y) / origin.scale };
  }
  if (!hit) return {};
  let near;
  for (let e = /** @type {Known | null} */ (hit); e && !e.computerLine && !e.matches("body, html") && !near; e = drawnParent(e)) {
    near = Array.from(e.querySelectorAll("*")).find((/** @type {Known} */ one) => one.computerLine && !seeThrough(one));
  }
  return { ids: chain(idOf(hit)), near: near ? idOf(near) : 0, innermost: idOf(hit) };
}

/**
 * The listed elements that an element is or is in, innermost first. A label counts as its field.
 * @param {number} id
 */
export function chain(id) {
  const ids = [];
  for (let e = /** @type {Element | null} */ (elementOf(id)); e && !e.matches("body, html"); e = drawnParent(e)) {
    const standIns = e instanceof HTMLInputElement ? (e.labels ?? []) : [];
    for (const one of new Set([controlOf(e), e, ...standIns])) if (/** @type {Known} */ (one).computerLine) ids.push(idOf(one));
  }
  return ids;
}

/**
 * The stretches of text that show inside an element, up to a number.
 * @param {Element} element
 * @param {number} most
 * @param {string[]} into
 */
function textsIn(element, most, into = []) {
  for (const node of drawnChildren(element)) {
    if (into.length > most) break;
    if (node instanceof Text && /\S/.test(node.data)) into.push(tidy(node.data));
    else if (node instanceof Element && !node.matches("select, textarea") && (node.checkVisibility() || node.localName === "slot")) {
      // A highlight splits a text without making two of it.
      if (node.querySelector(":scope > mark")) into.push(tidy(node.textContent));
      else textsIn(node, most, into);
    }
  }
  return into;
}

/**
 * A selector from the element's own attributes. Its place among others would not survive their reordering.
 * @param {Element} element
 */
function selectorOf(element) {
  const given = (/** @type {string} */ name) => {
    const value = element.getAttribute(name);
    return value ? `${element.localName}[${name}="${CSS.escape(value)}"]` : "";
  };
  const id = element.getAttribute("id");
  const classes = Array.from(element.classList, (name) => `.${CSS.escape(name)}`).slice(0, 3);
  return given("data-testid") || (id ? `#${CSS.escape(id)}` : given("name")) || element.localName + classes.join("");
}

/**
 * The heading of an element's column, or the address of a frame without its origin and query.
 * @param {Element} element
 */
function headingOf(element) {
  if (element instanceof HTMLIFrameElement) return element.src.startsWith("http") ? (URL.parse(element.src)?.pathname ?? "") : "";
  const cell = element.closest("td");
  const heading = cell?.closest("table")?.rows[0]?.cells[cell.cellIndex];
  return heading?.localName === "th" ? tidy(heading.textContent) : "";
}

/**
 * Describes elements that are alike. The cells of each are the texts of its card: the largest part of the page
 * that holds it and none of the others.
 * @param {number[]} ids
 */
export function around(ids) {
  const mostCells = 16;
  const elements = ids.map(elementOf);
  /** @type {Map<Element, number>} */
  const holding = new Map();
  for (const element of elements) {
    for (let e = drawnParent(element); e; e = drawnParent(e)) holding.set(e, (holding.get(e) ?? 0) + 1);
  }
  return elements.map((element) => {
    let cells = textsIn(element, mostCells);
    for (let e = drawnParent(element); e && holding.get(e) === 1 && !e.matches("body, main"); e = drawnParent(e)) {
      const more = textsIn(e, mostCells);
      // With no others to end it, a card ends before the list's own heading and search field.
      const beyond = ids.length === 1 && e.querySelector("h1, input:read-write");
      if (more.length > mostCells || beyond) break;
      cells = more;
    }
    return { cells, selector: selectorOf(controlOf(element)), heading: headingOf(element) };
  });
}

/**
 * The part of a row on which a click operates the row and nothing in it.
 * @param {number} id
 */
export function plainPart(id) {
  const plain = (/** @type {Element} */ part) => part.checkVisibility() && !part.matches(operable) && !part.querySelector(operable);
  const row = elementOf(id);
  return idOf((row.querySelector(operable) && Array.from(row.children).find(plain)) || row);
}

/**
 * The element whose hovering makes a style sheet show this one, or 0.
 * @param {number} id
 */
export function revealer(id) {
  const element = elementOf(id);
  /** @param {CSSRuleList} rules @returns {Element | undefined} */
  const search = (rules) => {
    for (const rule of rules) {
      const found = rule instanceof CSSStyleRule ? revealedBy(rule, element) : rule instanceof CSSGroupingRule && search(rule.cssRules);
      if (found) return found;
    }
    return undefined;
  };
  for (const sheet of document.styleSheets) {
    try {
      const found = search(sheet.cssRules);
      if (found) return idOf(found);
    } catch {
      // Another origin's sheet cannot be read.
    }
  }
  return 0;
}

/**
 * @param {CSSStyleRule} rule
 * @param {Element} element
 */
function revealedBy({ selectorText, style }, element) {
  if (!selectorText.includes(":hover") || !(style.display || style.visibility || style.opacity === "1")) return undefined;
  const shown = element.closest(selectorText);
  if (!shown) return undefined;
  for (const selector of selectorText.split(",")) {
    const [, subject] = /^([^()]*):hover[\s>+~]+\S/.exec(selector.trim()) ?? [];
    const hovered = subject && shown.matches(selector) && Array.from(document.querySelectorAll(`${subject}:hover`)).at(-1);
    if (!hovered) continue;
    const listed = (/** @type {Known} */ e) => e.computerLine && !holds(shown, e);
    return [hovered, ...hovered.querySelectorAll("*")].find(listed);
  }
  return undefined;
}

/**
 * The words that introduce an element: those before it in its line, or its term or heading cell.
 * @param {Element} element
 */
function captionOf(element) {
  for (let e = /** @type {Element | null} */ (element); e && e !== document.body; e = e.parentElement) {
    let before = e.previousSibling;
    while (before && (before instanceof Comment || !before.textContent?.trim())) before = before.previousSibling;
    if (!before) continue;
    const text = tidy(before.textContent ?? "");
    const introduces = before instanceof Text || /[:：]$/.test(text) || /^(dt|th|td|label|span|b|strong)$/i.test(before.nodeName);
    // Of a paragraph, only the last sentence leads up to it.
    return introduces ? (text.split(/[.!?] /).at(-1) ?? "").replace(/\s*[:：]$/, "") : "";
  }
  return "";
}

/**
 * Describes an element without its own text.
 * @param {number} id
 */
export function caption(id) {
  const element = elementOf(id);
  return { role: roleOf(element, element.localName) || "text", label: captionOf(element), selector: selectorOf(element) };
}

/**
 * The texts of the elements that a caption introduces, and of those that a selector matches.
 * @param {string} label
 * @param {string} selector
 */
export function captioned(label, selector) {
  const read = (/** @type {Element[]} */ all) =>
    all
      .filter((e) => e.checkVisibility({ visibilityProperty: true }) && !isSecret(e))
      .map((e) => ({ text: tidy(contentOf(e) || textsIn(e, 200).join(" ")), label: captionOf(e) }));
  const wanted = label.toLowerCase();
  const follows = (/** @type {Element} */ e) => e.previousSibling !== null && captionOf(e).toLowerCase() === wanted;
  const labelled = label ? queryDeep("body *, :host *").filter(follows) : [];
  let selected = /** @type {Element[]} */ ([]);
  try {
    if (selector) selected = queryDeep(selector);
  } catch {
    // A selector that was edited by hand may be none, and then matches nothing.
  }
  return { labelled: read(labelled.filter((e) => !labelled.some((outer) => outer !== e && outer.contains(e)))), selected: read(selected) };
}
