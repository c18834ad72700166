// Typing a stored secret. Input.insertText goes to whichever frame has the focus when it arrives. This runs in one
// document, whose origin was checked and cannot change, and no script of the page runs between its check and its insertion.

import { fieldOf, takesTyping } from "./fields.js";
import { describe } from "./names.js";
import { focusedElement, holds, Refusal } from "./nodes.js";

/** The document's origin. What the page assigns to its own `origin` does not show in this world. */
export function ownOrigin() {
  return self.origin;
}

/** @param {Element} field */
function isPlain(field) {
  return field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
}

/**
 * Puts a value at the caret of a field that has the focus, or in place of its content.
 * @param {number} id
 * @param {string} value
 * @param {boolean} replace
 */
export function putSecret(id, value, replace) {
  const field = fieldOf(id);
  const name = describe(field);
  if (!takesTyping(field)) throw new Refusal("invalid", `${name} takes no text`);
  if (isPlain(field)) {
    if (field.readOnly || field.disabled) throw new Refusal("disabled", "read-only");
    if (field.maxLength >= 0 && value.length > field.maxLength) throw new Refusal("invalid", `${name} is too short for the secret`);
    if (field instanceof HTMLInputElement && value.includes("\n")) {
      throw new Refusal("invalid", `${name} holds one line, and the secret has several`);
    }
  }
  if (replace && isPlain(field)) field.select();
  else if (replace) getSelection()?.selectAllChildren(field);
  const focused = focusedElement();
  if (!focused || !holds(focused, field) || !takesTyping(focused)) throw new Refusal("invalid", `${name} lost the keyboard focus`);
  /** @type {import("./nodes.js").Known} */ (field).computerSecret = true;
  // Chromium writes the content of any other field to its session file.
  if (isPlain(field) && field.type !== "password") field.autocomplete = "off";
  document.execCommand("insertText", false, value);
}

/**
 * @param {number} id
 * @param {string} value
 */
export function holdsSecret(id, value) {
  const field = fieldOf(id);
  const bare = (/** @type {string} */ text) => text.replace(/\s/g, "");
  return isPlain(field) ? field.value.includes(value) : bare(field.textContent ?? "").includes(bare(value));
}
