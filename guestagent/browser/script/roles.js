// What an element is: its role, states and value.

/** @typedef {import("./nodes.js").Known} Known */

/** The bits of element.States in Go. */
export const State = {
  focused: 1,
  disabled: 2,
  checked: 4,
  mixed: 8,
  selected: 16,
  expanded: 32,
  collapsed: 64,
  pressed: 128,
  required: 256,
  invalid: 512,
  readonly: 1024,
  password: 2048,
  modal: 4096,
  clickable: 8192,
};

/** @param {string} list */
export const setOf = (list) => new Set(list.split(" "));

const tagRoles = new Map(
  Object.entries({
    article: "article",
    aside: "complementary",
    button: "button",
    canvas: "canvas",
    dialog: "dialog",
    fieldset: "group",
    form: "form",
    frame: "iframe",
    iframe: "iframe",
    h1: "heading",
    h2: "heading",
    h3: "heading",
    h4: "heading",
    h5: "heading",
    h6: "heading",
    img: "img",
    svg: "img",
    li: "listitem",
    main: "main",
    meter: "meter",
    nav: "navigation",
    output: "status",
    progress: "progressbar",
    select: "combobox",
    summary: "button",
    table: "table",
    td: "cell",
    th: "columnheader",
    tr: "row",
    textarea: "textbox",
    audio: "audio",
    video: "video",
    embed: "embed",
  }),
);

const inputRoles = new Map(
  Object.entries({
    button: "button",
    image: "button",
    reset: "button",
    submit: "button",
    checkbox: "checkbox",
    radio: "radio",
    range: "slider",
    number: "spinbutton",
    search: "searchbox",
    file: "file",
    color: "color",
    date: "date",
    "datetime-local": "datetime",
    month: "month",
    time: "time",
    week: "week",
  }),
);

/** Roles that only group or style, and get no line of their own. */
const silentRoles = setOf("none presentation generic list rowgroup paragraph document separator text group region");

/** Roles that a person operates. */
export const controlRoles = setOf(
  "button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option treeitem textbox searchbox combobox listbox slider spinbutton file color date datetime month time week",
);

export const cellRoles = setOf("cell gridcell columnheader rowheader");

/**
 * @param {Element} element
 * @param {string} tag
 */
export function roleOf(element, tag) {
  if (element.hasAttributes() && tag !== "iframe") {
    const given = element.getAttribute("role")?.trim().split(" ")[0]?.toLowerCase();
    if (given && !silentRoles.has(given)) return given.replace(/[^a-z]/g, "");
    if (tag === "a" && element.hasAttribute("href")) return "link";
    if (element.hasAttribute("contenteditable") && isEditingHost(element)) return "textbox";
    if ((given === "group" || given === "region") && element.hasAttribute("aria-label")) return given;
    if (given && tag !== "input" && !controlRoles.has(tagRoles.get(tag) ?? "")) return "";
  }
  if (tag === "input") return inputRoles.get(/** @type {HTMLInputElement} */ (element).type) ?? "textbox";
  return tagRoles.get(tag) ?? "";
}

/** @param {Element} element */
export function isEditingHost(element) {
  return element instanceof HTMLElement && element.isContentEditable && !element.parentElement?.isContentEditable;
}

/**
 * A field stays secret after "show password" has made it plain text.
 * @param {Known} element
 */
export function isSecret(element) {
  if (!(element instanceof HTMLInputElement)) return false;
  const secret =
    element.type === "password" ||
    element.autocomplete.endsWith("-password") ||
    getComputedStyle(element).getPropertyValue("-webkit-text-security") !== "none";
  const known = /** @type {Known} */ (element);
  known.computerSecret ||= secret;
  return known.computerSecret;
}

/** @param {Element} element */
export function isDisabled(element) {
  return element.matches(":disabled") || element.closest('[aria-disabled="true"]') !== null;
}

/** @type {Record<string, Record<string, number> | undefined>} */
const ariaStates = {
  "aria-disabled": { true: State.disabled },
  "aria-checked": { true: State.checked, mixed: State.mixed },
  "aria-selected": { true: State.selected },
  "aria-current": { true: State.selected, page: State.selected, step: State.selected },
  "aria-expanded": { true: State.expanded, false: State.collapsed },
  "aria-pressed": { true: State.pressed, mixed: State.mixed },
  "aria-required": { true: State.required },
  "aria-invalid": { true: State.invalid },
  "aria-readonly": { true: State.readonly },
  "aria-modal": { true: State.modal },
};

/**
 * @param {Element} element
 * @param {string} tag
 */
export function statesOf(element, tag) {
  let states = 0;
  if (element.hasAttributes()) {
    for (const name of element.getAttributeNames()) {
      if (name.startsWith("aria-")) states |= ariaStates[name]?.[element.getAttribute(name) ?? ""] ?? 0;
    }
  }
  if (tag === "input" || tag === "textarea" || tag === "select") {
    const field = /** @type {HTMLInputElement} */ (element);
    if (field.required) states |= State.required;
    if (field.readOnly) states |= State.readonly;
    if (field.indeterminate) states |= State.mixed;
    else if (field.checked) states |= State.checked;
    if (field.matches(":disabled")) states |= State.disabled;
    if (field.matches(":user-invalid")) states |= State.invalid;
    if (isSecret(field)) states |= State.password;
  } else if (tag === "button" && element.matches(":disabled")) states |= State.disabled;
  else if (tag === "summary") states |= element.parentElement?.hasAttribute("open") ? State.expanded : State.collapsed;
  else if (tag === "dialog" && element.matches(":modal")) states |= State.modal;
  return states;
}

/** @param {HTMLElement} editor */
export function drawnText(editor) {
  // biome-ignore lint/performance/useDomNodeTextContent: an editor's line breaks are elements, which textContent drops
  const textOf = (/** @type {HTMLElement} */ e) => e.innerText.replace(/\n$/, "");
  // innerText puts an empty line after each paragraph, and counts an empty one twice.
  const blocks = [...editor.childNodes].filter((node) => !(node instanceof Comment) && !(node instanceof Text && !node.data.trim()));
  const isBlock = (/** @type {Node} */ node) => node instanceof HTMLElement && getComputedStyle(node).display === "block";
  return blocks.length && blocks.every(isBlock) ? /** @type {HTMLElement[]} */ (blocks).map(textOf).join("\n") : textOf(editor);
}

const valuelessInputs = setOf("button image reset submit checkbox radio");

/**
 * What a field holds, secret or not.
 * @param {Element} element
 */
export function contentOf(element) {
  if (element instanceof HTMLInputElement) {
    if (element.files) return Array.from(element.files, (file) => file.name).join(", ");
    return valuelessInputs.has(element.type) ? "" : element.value;
  }
  if (element instanceof HTMLTextAreaElement) return element.value;
  if (element instanceof HTMLSelectElement) return Array.from(element.selectedOptions, (o) => o.label).join(", ");
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) {
    return `${element.value}/${element.max}`;
  }
  if (isEditingHost(element)) return drawnText(/** @type {HTMLElement} */ (element));
  return element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow") ?? "";
}

/**
 * A link's address, without what it shares with the page's.
 * @param {Element} link
 * @param {string} origin
 */
export function addressOf(link, origin) {
  const written = link.getAttribute("href") ?? "";
  if (written === "#" || written.startsWith("javascript:")) return "";
  let address = written.startsWith("#") || !(link instanceof HTMLAnchorElement) ? written : link.href;
  if (address.startsWith(origin) && address[origin.length] === "/") address = address.slice(origin.length);
  return address.length > 200 ? `${address.slice(0, 200)}…` : address;
}
