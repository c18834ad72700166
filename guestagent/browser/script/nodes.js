// Ids of elements, and the tree as it is drawn: through shadow roots and slots.

/**
 * What this world notes on an element. The page sees none of it.
 * @typedef {object} Notes
 * @property {number} [computerId]
 * @property {ShadowRoot} [computerRoot] its closed shadow root
 * @property {boolean} [computerListens] it has a click listener
 * @property {boolean} [computerSecret] it is or was a password field
 * @property {CSSStyleDeclaration} [computerStyle]
 * @property {{role: string, name: string, value: string, states: number, walk: number, changed: number}} [computerLine]
 */

/** @typedef {Element & Notes} Known */

/** @type {Map<number, Known>} */
const byId = new Map();
let lastId = 0;
let pruneAt = 2000;

/** @param {Known} element */
export function idOf(element) {
  element.computerId ??= ++lastId;
  byId.set(element.computerId, element);
  return element.computerId;
}

/**
 * A computed style is live, so one object serves for the element's life.
 * @param {Known} element
 */
export function styleOf(element) {
  element.computerStyle ??= getComputedStyle(element);
  return element.computerStyle;
}

/** Lets go of removed elements. One that comes back keeps its id. */
export function prune() {
  if (byId.size < pruneAt) return;
  for (const [id, element] of byId) if (!element.isConnected) byId.delete(id);
  pruneAt = 2000 + 2 * byId.size;
}

/** A refusal that Go turns into an error with a code. */
export class Refusal {
  /**
   * @param {"stale" | "hidden" | "disabled" | "covered" | "moving" | "invalid" | "missing"} problem
   * @param {string} detail
   */
  constructor(problem, detail = "") {
    this.problem = problem;
    this.detail = detail;
  }
}

/** @param {number} id */
export function elementOf(id) {
  const element = byId.get(id);
  if (!element?.isConnected) throw new Refusal("stale");
  return element;
}

/** @param {Known} element */
export function shadowOf(element) {
  return element.shadowRoot ?? element.computerRoot;
}

/**
 * @param {Element} element
 * @returns {Iterable<Node>}
 */
export function drawnChildren(element) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length ? assigned : (shadowOf(element) ?? element).childNodes;
}

/**
 * @param {Element} element
 * @returns {Element | null}
 */
export function drawnParent(element) {
  const parent = element.assignedSlot ?? element.parentNode;
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
}

/**
 * @param {Element} ancestor
 * @param {Element | null} element
 */
export function holds(ancestor, element) {
  for (let e = element; e; e = drawnParent(e)) if (e === ancestor) return true;
  return false;
}

/**
 * Finds the matches of a selector in the document and every shadow root.
 * @param {string} selector
 * @param {Document | ShadowRoot | Element} root
 * @returns {Element[]}
 */
export function queryDeep(selector, root = document) {
  const found = [...root.querySelectorAll(selector)];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
  while (walker.nextNode()) {
    const shadow = shadowOf(/** @type {Element} */ (walker.currentNode));
    if (shadow) for (const match of queryDeep(selector, shadow)) found.push(match);
  }
  return found;
}

/**
 * Follows a choice, such as the focused element, down through shadow roots.
 * @param {(root: Document | ShadowRoot) => Element | null} choose
 */
function descend(choose) {
  let element = choose(document);
  for (;;) {
    const shadow = element && shadowOf(element);
    const inner = shadow && choose(shadow);
    if (!inner || inner.getRootNode() !== shadow) return element;
    element = inner;
  }
}

export function focusedElement() {
  return descend((root) => root.activeElement);
}

/**
 * @param {number} x
 * @param {number} y
 */
export function elementAt(x, y) {
  return descend((root) => root.elementFromPoint(x, y));
}

let probeChannel = "";

/**
 * Asks the probe in the page's world a question, and returns whether it said yes.
 * @param {"timers" | "listeners"} question
 * @param {number} [detail]
 */
export function ask(question, detail) {
  return !dispatchEvent(new CustomEvent(probeChannel + question, { detail, cancelable: true }));
}

/** @param {string} channel */
export function hearProbe(channel) {
  probeChannel = channel;
  /** @param {Event} event */
  const noteListens = (event) => {
    /** @type {Known} */ (event.composedPath()[0]).computerListens = true;
  };
  addEventListener(`${channel}listens`, noteListens, true);
  /** @type {Node | null} */
  let courier = null;
  addEventListener(`${channel}root`, (event) => {
    const root = courier?.getRootNode();
    courier = /** @type {Node | null} */ (/** @type {MouseEvent} */ (event).relatedTarget);
    if (!(root instanceof ShadowRoot)) return;
    /** @type {Known} */ (root.host).computerRoot = root;
    root.addEventListener(`${channel}listens`, noteListens, true);
  });
}
