// Folds what the walk found into few lines: a button takes its text as its name, a row its cells.

import { hintOf, spokenText, tidy } from "./names.js";
import { cellRoles, controlRoles, State, setOf } from "./roles.js";

/** @typedef {{left: number, top: number, right: number, bottom: number}} Clip */

/**
 * One future line of the outline.
 * @typedef {object} Item
 * @property {string} role
 * @property {string} name
 * @property {string} value
 * @property {number} states
 * @property {Element | null} element
 * @property {import("./beside.js").Run | null} run
 * @property {Clip} clip
 * @property {Item[]} children
 */

/** limits.ElementText in Go. Longer text is split over lines, so none is lost. */
export const maxText = 1000;

const namedByText = setOf("heading listitem status alert tooltip term definition");
const namedByFirstLine = setOf("table group");
const shownWhenEmpty = setOf("iframe canvas video audio embed progressbar meter dialog alertdialog");

/** @param {Item} item */
const isWords = (item) => item.role === "text" || (item.role === "img" && item.states === 0);

/** @param {Item[]} items */
function joinNames(items) {
  if (items.length === 1) return items[0]?.name ?? "";
  return items
    .map((item) => item.name)
    .filter(Boolean)
    .join(" ");
}

/**
 * Gives an item its final form, now that its children are known, and adds it to its parent's list.
 * @param {Item} item
 * @param {Element} element
 * @param {Item[]} into
 */
export function place(item, element, into) {
  const { role, children } = item;
  if (role === "row") foldRow(item);
  else if (cellRoles.has(role)) {
    into.push(item); // Its row decides.
    return;
  } else if (controlRoles.has(role) || item.states & State.clickable) foldControl(item, element);
  else if (namedByText.has(role) && !item.name) {
    const [only] = children;
    if (only?.role === "text" && children.length === 1) [item.name, item.children] = [only.name, []];
    else if (only && role === "listitem" && children.length === 1 && !item.states) {
      into.push(only);
      return;
    }
  } else if (namedByFirstLine.has(role) && !item.name && children[0]?.element?.matches("caption, legend")) {
    item.name = children.shift()?.name ?? "";
  }
  const operable = controlRoles.has(role) || item.states & State.clickable;
  if (item.name || item.children.length || operable || shownWhenEmpty.has(role)) into.push(item);
}

/**
 * @param {Item} item
 * @param {Element} element
 */
function foldControl(item, element) {
  if (item.role === "listbox" || element.localName === "select") return;
  const words = item.children.filter(isWords);
  const text = joinNames(words);
  if (text.length > maxText) return;
  if (item.role === "combobox") item.value ||= text;
  else if (!item.name) item.name = text;
  else if (text.length > 1 && !item.name.toLowerCase().includes(text.toLowerCase())) return;
  item.children = words.length === item.children.length ? [] : item.children.filter((child) => !isWords(child));
  if (!item.name && item.role !== "textbox" && item.role !== "combobox") item.name = spokenText(element).slice(0, 100);
  item.name ||= hintOf(element);
  if (!item.name && item.role === "button") item.value = iconOf(element);
}

/**
 * What the source calls a button that is only an icon: its icon's class, or else its test id or id.
 * @param {Element} button
 */
function iconOf(button) {
  const classes = [button.firstElementChild, button].flatMap((element) => [...(element?.classList ?? [])]);
  const icon = classes.findLast((name) => /^(fa|bi|ri|ti|mdi|icon|lucide|octicon)-(?!solid$|regular$|fw$|lg$|sm$|icon$)/.test(name));
  return tidy(icon ?? button.getAttribute("data-testid") ?? button.id).slice(0, 40);
}

/**
 * Writes a row's cells as one name, "a | b | c", and keeps only its controls as children.
 * @param {Item} row
 */
function foldRow(row) {
  const texts = [];
  /** @type {Item[]} */
  const controls = [];
  let header = row.children.length > 0;
  let layout = false;
  for (const cell of row.children) {
    const isCell = cellRoles.has(cell.role);
    const parts = isCell ? cell.children : [cell];
    header &&= cell.role === "columnheader";
    layout ||= parts.length > 12;
    let text = "";
    for (const part of parts) {
      layout ||= part.children.length > 1;
      if (!isWords(part)) controls.push(part);
      if (isWords(part) || part.role === "link") text += text ? ` ${part.name}` : part.name;
    }
    texts.push(text || (isCell ? cell.name : ""));
    if (isCell && cell.states) controls.push({ ...cell, name: text || cell.name, children: [] });
  }
  while (texts.at(-1) === "") texts.pop();
  const name = texts.join(" | ");
  if (layout || name.length > maxText) {
    row.children = row.children.flatMap((cell) => (cellRoles.has(cell.role) ? cell.children : cell));
    return;
  }
  row.name = name || row.name;
  row.children = controls;
  if (header) row.role = "header";
}

/**
 * Whether an element that listens for clicks is one thing to click, and not a container that hears its children's.
 * @param {Item[]} children
 */
export function isOneThing(children) {
  return children.length <= 4 && children.every(isWords) && joinNames(children).length <= 200;
}
