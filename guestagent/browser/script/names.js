// What an element is called.

import { drawnChildren } from "./nodes.js";
import { roleOf, setOf } from "./roles.js";

const untidy = /^\s|\s$|\s\s|[^\S ]/;

/** @param {string} text */
export function tidy(text) {
  return untidy.test(text) ? text.replace(/\s+/g, " ").trim() : text;
}

const wordless = setOf("script style template noscript select textarea input");

/**
 * The words inside an element, those meant only for screen readers included.
 * @param {Element} element
 * @returns {string}
 */
function wordsIn(element) {
  let text = "";
  for (const node of drawnChildren(element)) {
    if (node instanceof Text) text += node.data;
    if (!(node instanceof Element) || wordless.has(node.localName) || node.ariaHidden === "true") continue;
    const { display } = getComputedStyle(node);
    if (display === "none") continue;
    const words = node.getAttribute("aria-label") ?? node.getAttribute("alt") ?? wordsIn(node);
    text += display === "inline" ? words : ` ${words} `;
  }
  return text;
}

/** @param {Element} element */
export function spokenText(element) {
  return tidy(wordsIn(element));
}

/**
 * Asking each field for its labels would search the document once a field.
 * @type {Map<Node, Map<Element | null, HTMLLabelElement[]>>}
 */
const labelsByRoot = new Map();

export function forgetLabels() {
  labelsByRoot.clear();
}

/** @param {Element} field */
export function labelsOf(field) {
  const root = /** @type {Document | ShadowRoot} */ (field.getRootNode());
  let labels = labelsByRoot.get(root);
  if (!labels) {
    labels = Map.groupBy(root.querySelectorAll("label"), (label) => label.control);
    labelsByRoot.set(root, labels);
  }
  return labels.get(field) ?? [];
}

/**
 * The name that ARIA attributes give.
 * @param {Element} element
 */
export function ariaName(element) {
  if (!element.hasAttributes()) return "";
  const labels = element.hasAttribute("aria-labelledby") ? (element.ariaLabelledByElements ?? []) : [];
  const named = labels.map((label) => label.getAttribute("aria-label") ?? wordsIn(label)).join(" ");
  return tidy(named) || tidy(element.getAttribute("aria-label") ?? "");
}

/**
 * The name that the author gave, apart from the element's own text.
 * @param {Element} element
 * @param {string} tag
 */
export function givenName(element, tag) {
  const aria = ariaName(element);
  if (aria) return aria;
  switch (tag) {
    case "input": {
      const { type, value, alt } = /** @type {HTMLInputElement} */ (element);
      if (type === "image") return tidy(alt);
      if (type === "button") return tidy(value);
      if (type === "submit" || type === "reset") return tidy(value) || (type === "submit" ? "Submit" : "Reset");
      return labelText(element);
    }
    case "select":
    case "textarea":
    case "meter":
    case "progress":
      return labelText(element);
    case "img":
      return tidy(element.getAttribute("alt") ?? "");
    case "svg":
      return tidy(element.querySelector(":scope > title")?.textContent ?? "");
    default:
      return "";
  }
}

/** @param {Element} field */
function labelText(field) {
  return tidy(labelsOf(field).map(wordsIn).join(" "));
}

/**
 * The name of last resort.
 * @param {Element} element
 */
export function hintOf(element) {
  return tidy(element.getAttribute("title") || element.getAttribute("placeholder") || "");
}

/**
 * Names an element in an error: button#save "Save".
 * @param {Element} element
 */
export function describe(element) {
  forgetLabels();
  const tag = element.localName;
  const id = element.getAttribute("id");
  const mark = id ? `#${id}` : element.classList[0] ? `.${element.classList[0]}` : "";
  const name = givenName(element, tag) || (tag === "textarea" ? "" : spokenText(element)) || hintOf(element);
  return (roleOf(element, tag) || tag) + mark.slice(0, 40) + (name ? ` ${JSON.stringify(name.slice(0, 80))}` : "");
}
