// Follows what one field holds while a person teaches. The page may leave the moment that it changes.

import { elementOf } from "./nodes.js";
import { contentOf } from "./roles.js";
import { controlOf } from "./target.js";

/** @type {AbortController | undefined} */
let following;

/** @param {Element} field */
function wholeContent(field) {
  return field instanceof HTMLSelectElement ? Array.from(field.selectedOptions, (option) => option.label).join("\n") : contentOf(field);
}

/** @param {Element} field */
function kindOf(field) {
  if (field instanceof HTMLSelectElement) return "choice";
  if (field.matches("input[type=range], input[type=color]")) return "dial";
  if (!field.matches(":read-write")) return "";
  if (!(field instanceof HTMLInputElement)) return "lines";
  return /^(date|time|month|week|number)/.test(field.type) ? "stepped" : "line";
}

/**
 * Says what kind of field an element is and what it holds, and from now on tells of each edit.
 * @param {number} id
 * @param {string} token begins each message
 */
export function follow(id, token) {
  unfollow();
  const field = controlOf(elementOf(id));
  following = new AbortController();
  const tell = () => /** @type {any} */ (globalThis).computerTell?.(token + wholeContent(field));
  field.addEventListener("input", tell, { capture: true, signal: following.signal });
  return { kind: kindOf(field), before: wholeContent(field) };
}

export function unfollow() {
  following?.abort();
}

/** @param {number} id */
export function held(id) {
  return wholeContent(controlOf(elementOf(id)));
}
