// Filling, choosing and reading back.

import { guardText } from "./guard.js";
import { describe, spokenText, tidy } from "./names.js";
import { elementOf, focusedElement, holds, idOf, queryDeep, Refusal, shadowOf } from "./nodes.js";
import { contentOf, drawnText, isDisabled, isSecret, setOf } from "./roles.js";
import { controlOf } from "./target.js";

const typedInputs = setOf("text search email url tel password number");

/** Inputs that take no typed text, with an example of what each holds. */
const pickerFormats = new Map(
  Object.entries({
    date: "2030-12-31",
    time: "23:59",
    "datetime-local": "2030-12-31T23:59",
    month: "2030-12",
    week: "2030-W52",
    color: "#ff8800",
    range: "a number on one of its steps",
  }),
);

/**
 * @param {Element | null} element
 * @returns {element is HTMLElement}
 */
export function takesTyping(element) {
  if (element instanceof HTMLInputElement) return typedInputs.has(element.type);
  return element instanceof HTMLTextAreaElement || (element instanceof HTMLElement && element.isContentEditable);
}

/**
 * The field that an id means: a label's control, or the one field inside a component.
 * @param {number} id
 */
export function fieldOf(id) {
  const element = controlOf(elementOf(id));
  const inner = shadowOf(element)?.querySelectorAll("input, textarea, select");
  return (inner?.length === 1 && inner[0]) || element;
}

/**
 * Refuses text that the field could not hold, before its present content is lost.
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 * @param {string} text
 */
function checkFits(field, text) {
  if (field.readOnly) throw new Refusal("disabled", "read-only");
  if (field.maxLength >= 0 && text.length > field.maxLength && field.type !== "number") {
    throw new Refusal("invalid", `${describe(field)} holds at most ${field.maxLength} characters, and the text has ${text.length}`);
  }
  if (field instanceof HTMLTextAreaElement) return;
  if (text.includes("\n")) throw new Refusal("invalid", `${describe(field)} holds one line, and the text has several`);
  const format = field.type === "number" ? "12.5" : pickerFormats.get(field.type);
  if (!format) return;
  const trial = document.createElement("input");
  for (const name of ["type", "min", "max", "step"]) trial.setAttribute(name, field.getAttribute(name) ?? "");
  trial.value = text;
  if (trial.value.toLowerCase() !== text.toLowerCase()) {
    throw new Refusal("invalid", `${describe(field)} takes a ${field.type} value such as ${format}`);
  }
}

/** @param {Element} field */
function announce(field) {
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * Gives an element the keyboard.
 * @param {number} id
 */
export function focus(id) {
  const element = fieldOf(id);
  if (isDisabled(element)) throw new Refusal("disabled");
  const editable = element instanceof HTMLElement && element.isContentEditable;
  const holder = (editable && element.closest("[contenteditable]")) || element;
  /** @type {HTMLElement} */ (holder).focus();
  if (!holds(holder, focusedElement())) throw new Refusal("invalid", `${describe(element)} does not take the keyboard focus`);
}

/**
 * Readies a field so that typing replaces its content. A picker, which takes no typing, is set here.
 * @param {number} id
 * @param {string} text
 * @returns {"type" | "done"}
 */
export function beginFill(id, text) {
  const field = fieldOf(id);
  const picker = field instanceof HTMLInputElement && pickerFormats.has(field.type);
  if (!picker && !takesTyping(field))
    throw new Refusal(
      "invalid",
      `${describe(field)} takes no text${field.matches("iframe") ? "; fill the field inside it" : field.matches("select") ? "; use select" : ""}`,
    );
  const plain = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
  if (plain) checkFits(field, text);
  isSecret(field);
  focus(id);
  if (picker) {
    field.value = text;
    announce(field);
    return "done";
  }
  if (plain) field.select();
  else getSelection()?.selectAllChildren(field);
  if (plain && !text && !field.value && !field.validity.badInput) return "done";
  guardText(focusedElement());
  return "type";
}

/**
 * Compares what a field holds with what was put in it. A secret never leaves the page.
 * @param {number} id
 * @param {string} text
 */
export function readBack(id, text) {
  guardText(null);
  // A page may replace a field as it is typed in; its successor then has the focus.
  const field = elementStillThere(id) ?? focusedElement();
  if (!field || !(takesTyping(field) || field instanceof HTMLInputElement)) throw new Refusal("stale");
  const rich = !(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement);
  const held = rich ? drawnText(field) : contentOf(field);
  const exact = rich ? tidy(held) === tidy(text) : held === text;
  // An input mask adds punctuation or changes the letter case, and changes nothing else.
  const bare = (/** @type {string} */ s) => s.toLowerCase().replace(/[\s()/]|(?<=[\w)])-/g, "");
  const secret = isSecret(field);
  const excerpt = held.length > 200 ? `${held.slice(0, 200)}…` : held;
  return { exact, formatted: !secret && bare(held) === bare(text), held: secret && held ? "••••" : excerpt };
}

/** @param {number} id */
function elementStillThere(id) {
  try {
    return fieldOf(id);
  } catch {
    return null;
  }
}

/**
 * Picks the one option that the text names: by label, else by value, else by label in any letter case.
 * @template T
 * @param {T[]} options
 * @param {string} text
 * @param {(option: T) => string} labelOf
 * @param {(option: T) => string | null} keyOf
 */
function pick(options, text, labelOf, keyOf) {
  const wanted = tidy(text);
  const found = [
    options.filter((option) => labelOf(option) === wanted),
    options.filter((option) => keyOf(option) === text),
    options.filter((option) => labelOf(option).toLowerCase() === wanted.toLowerCase()),
  ].find((matches) => matches.length);
  const [first] = found ?? [];
  if (!found || !first) {
    const labels = options.slice(0, 30).map((option) => JSON.stringify(labelOf(option)));
    throw new Refusal(
      "missing",
      `no option is ${JSON.stringify(text)}; there are ${labels.join(", ") || "none"}${options.length > 30 ? ", …" : ""}`,
    );
  }
  if (found.some((option) => keyOf(option) !== keyOf(first))) {
    throw new Refusal("invalid", `several options are ${JSON.stringify(text)}; their values are ${found.map(keyOf).join(", ")}`);
  }
  return first;
}

/**
 * Chooses in a <select>, and returns what it then holds. For any other element it returns null.
 * @param {number} id
 * @param {string} text
 */
export function choose(id, text) {
  const select = fieldOf(id);
  if (!(select instanceof HTMLSelectElement)) return null;
  const options = [...select.options];
  const wanted = (select.multiple ? text.split("\n").filter(Boolean) : [text]).map((one) =>
    pick(
      options,
      one,
      (option) => tidy(option.label),
      (option) => option.value,
    ),
  );
  if (wanted.some((option) => option.matches(":disabled"))) throw new Refusal("invalid", `the option ${JSON.stringify(text)} is disabled`);
  select.focus();
  for (const option of options) option.selected = wanted.includes(option);
  const chosen = contentOf(select);
  announce(select);
  return chosen;
}

/** @param {number} id */
export function content(id) {
  return contentOf(fieldOf(id));
}

/**
 * Says whether an element opens a list of options, and whether that list is open.
 * @param {number} id
 */
export function listState(id) {
  const element = elementOf(id);
  if (!element.matches("[role=combobox], [role=listbox], [aria-haspopup]")) {
    throw new Refusal(
      "invalid",
      `${describe(element)} is not marked as a list of options; if it opens one, click it and then click the option`,
    );
  }
  return element.matches("[role=listbox], [aria-expanded=true]");
}

/**
 * Finds an option of the open ARIA list that belongs to an element.
 * @param {number} id
 * @param {string} text
 */
export function option(id, text) {
  const owner = elementOf(id);
  const lists = owner.matches("[role=listbox]") ? [owner] : (owner.ariaControlsElements ?? []);
  const options = queryDeep("[role=option], [role=menuitem], [role=menuitemradio]").filter(
    (one) => one.checkVisibility({ visibilityProperty: true }) && (!lists.length || lists.some((list) => holds(list, one))),
  );
  return idOf(pick(options, text, spokenText, (one) => String(idOf(one))));
}

/**
 * The file input that an id means, or null for an element that may open a chooser when clicked.
 * @param {number} id
 */
export function fileInput(id) {
  const field = fieldOf(id);
  if (!(field instanceof HTMLInputElement) || field.type !== "file") return null;
  if (isDisabled(field)) throw new Refusal("disabled");
  return { id: idOf(field), multiple: field.multiple };
}

/**
 * The id of the text field that has the keyboard, or of the frame that it went to. Editors and terminals
 * listen to keys through a tiny or unseen field that holds none of their text, so such a field does not count.
 */
export function typingTarget() {
  const field = document.hasFocus() ? focusedElement() : null;
  if (field?.matches("iframe, frame")) return { frame: idOf(field) };
  const plain = field instanceof HTMLTextAreaElement || (field instanceof HTMLInputElement && takesTyping(field));
  if (!plain || field.readOnly || field.offsetWidth < 20 || !field.checkVisibility({ opacityProperty: true })) return {};
  // A row of one-character boxes passes the focus on at each key.
  return field.maxLength === 1 ? {} : { field: idOf(field) };
}

/** @param {number} id */
export function plainContent(id) {
  return isSecret(elementOf(id)) ? null : content(id);
}
