// One pass over what a person can see of the document.

import { labelBeside } from "./beside.js";
import { boxText, intersect, serialise, showing } from "./lines.js";
import { ariaName, forgetLabels, givenName, hintOf, tidy } from "./names.js";
import { ask, drawnChildren, elementOf, focusedElement, idOf, prune, queryDeep, Refusal, shadowOf, styleOf } from "./nodes.js";
import { addressOf, cellRoles, contentOf, controlRoles, isEditingHost, roleOf, State, setOf, statesOf } from "./roles.js";
import { noteRow, renewRecycled, rowWasRewritten } from "./rows.js";
import { isOneThing, maxText, place } from "./shape.js";

/** @typedef {import("./shape.js").Item} Item */
/** @typedef {import("./shape.js").Clip} Clip */

/**
 * What an element inherits from its ancestors.
 * @typedef {object} Scope
 * @property {Clip} clip where its content can show
 * @property {Clip} absoluteClip the same for absolutely positioned descendants
 * @property {boolean} pointer an ancestor already looks clickable
 * @property {boolean} mute its words are already a field's name
 * @property {boolean} faded it is transparent
 */

const undrawn = setOf("script style template noscript head meta link title datalist");
const childless = setOf("input textarea select img iframe frame canvas video audio progress meter embed");
const pictures = setOf("canvas img video embed");
const fields = setOf("input select textarea");
// What is taken out of the flow becomes a block, so these need no look at their position or overflow.
const unconfined = setOf("inline contents table-row table-cell table-row-group");
const nowhere = { left: 0, top: 0, right: 0, bottom: 0 };
const drawn = { visibilityProperty: true, opacityProperty: true };

/** The width of the viewport without its scroll bar, under which a closed drawer may be parked. */
const viewWidth = () => document.scrollingElement?.clientWidth || innerWidth;

class Walk {
  /** @param {number} budget the most elements to visit */
  constructor(budget) {
    this.budget = budget;
    /** @type {Clip} */
    this.viewport = { left: 0, top: 0, right: viewWidth(), bottom: innerHeight };
    this.origin = location.origin;
    this.focused = focusedElement();
    /** @type {import("./beside.js").Run[]} */
    this.runs = [];
    /** @type {[Item, Element, number][]} */
    this.unnamed = [];
    /** @type {[Element, Clip][]} */
    this.pictures = [];
    /** @type {import("./layers.js").Layer[]} */
    this.layers = [];
    /** @type {Map<Element, import("./rows.js").Lead>} */
    this.rows = new Map();
    this.controls = 0;
    // The text that has been met since the last line ended.
    this.text = "";
    /** @type {Text | null} */
    this.first = null;
    /** @type {Text | null} */
    this.last = null;
  }

  /**
   * @param {Item[]} into
   * @param {Clip} clip
   */
  endLine(into, clip) {
    if (!this.first || !this.last) return;
    let text = tidy(this.text);
    const run = { text, first: this.first, last: this.last };
    this.text = "";
    this.first = null;
    this.runs.push(run);
    while (text) {
      const cut = text.length <= maxText ? maxText : text.lastIndexOf(" ", maxText - 1) + 1 || maxText;
      into.push({ role: "text", name: text.slice(0, cut), value: "", states: 0, element: null, run, clip, children: [] });
      text = text.slice(cut);
    }
  }

  /**
   * @param {Node} node
   * @param {Item[]} into
   * @param {Scope} scope
   * @param {boolean} wordsShow
   */
  node(node, into, scope, wordsShow) {
    const type = node.nodeType;
    if (type === 1) {
      const element = /** @type {Element} */ (node);
      const { controls } = this;
      const start = this.runs.length + (this.first ? 1 : 0);
      this.element(element, into, scope);
      if (this.controls > controls) noteRow(this.rows, element, this.runs, start);
    } else if (type === 3 && wordsShow) {
      const text = /** @type {Text} */ (node);
      const data = text.data;
      if (/\S/.test(data)) {
        this.first ??= text;
        this.last = text;
      }
      if (this.first) this.text += data;
    }
  }

  /**
   * @param {Element} element
   * @param {string} tag
   * @param {Item[]} into
   * @param {Scope} scope
   * @param {boolean} shown
   */
  children(element, tag, into, scope, shown) {
    const wordsShow = shown && !scope.mute;
    if (tag === "details" && !element.hasAttribute("open")) {
      const summary = element.querySelector(":scope > summary");
      if (summary) this.element(summary, into, scope);
    } else if (tag === "slot" || shadowOf(element)) {
      for (const node of drawnChildren(element)) this.node(node, into, scope, wordsShow);
    } else {
      for (let node = element.firstChild; node; node = node.nextSibling) this.node(node, into, scope, wordsShow);
    }
  }

  /**
   * Narrows the scope by the element's position and overflow. What is squeezed to nothing, or parked
   * outside the page, gets the clip `nowhere`.
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {Scope} outer
   * @returns {[Clip, Scope]} the element's own clip, and its children's scope
   */
  confine(element, style, outer) {
    const { position } = style;
    const clips = style.overflowY !== "visible" && element !== document.body && element !== document.documentElement;
    if (position === "static" && !clips) return [outer.clip, outer];
    let own = position === "fixed" ? this.viewport : position === "absolute" ? outer.absoluteClip : outer.clip;
    let clip = own;
    const loose = position === "absolute" || position === "fixed";
    if (element.localName === "dialog" && element.matches(":modal")) this.layers.push({ element, box: this.viewport });
    else if (position === "fixed" || position === "sticky" || (loose && Number(style.zIndex) > 0)) {
      const box = showing(element.getBoundingClientRect(), own);
      if (box) this.layers.push({ element, box });
    }
    if (own !== nowhere && (loose || clips)) {
      const box = element.getBoundingClientRect();
      const parked = loose && (box.right + scrollX < -500 || box.bottom + scrollY < -500) && own === this.viewport;
      const squeezed = (box.width <= 1 && style.overflowX !== "visible") || (box.height <= 1 && style.overflowY !== "visible");
      if ((parked && document.dir !== "rtl") || (clips && squeezed)) own = clip = nowhere;
      else if (clips) clip = intersect(own, box);
    }
    return [own, { ...outer, clip, absoluteClip: position === "static" ? outer.absoluteClip : clip }];
  }

  /**
   * @param {Element} element
   * @param {Item[]} into
   * @param {Scope} outer
   */
  element(element, into, outer) {
    const tag = element.localName;
    if (undrawn.has(tag) || --this.budget < 0) return;
    const style = styleOf(element);
    const { display } = style;
    if (display === "none" || display === "" || (display === "block" && style.contentVisibility === "hidden")) return;
    if (tag === "br") return this.endLine(into, outer.clip);
    let clip = outer.clip;
    let scope = outer;
    if (!unconfined.has(display)) [clip, scope] = this.confine(element, style, outer);
    if (style.opacity === "0" && !fadesIn(element, style)) scope = { ...scope, faded: true };
    // A transparent field lies over its own drawing: that is how checkboxes and file pickers are styled.
    const shown = clip !== nowhere && style.visibility === "visible" && (!scope.faded || (fields.has(tag) && !outer.faded));

    let subject = element;
    if (tag === "label" && shown) {
      const { control } = /** @type {HTMLLabelElement} */ (element);
      if (control && isStandIn(control)) subject = control;
      if (control && fields.has(control.localName) && (subject === control || !ariaName(control))) {
        scope = { ...scope, mute: true };
      }
    } else if (tag === "input" && isStandIn(element) && /** @type {HTMLInputElement} */ (element).labels?.length) return;

    const role = shown ? roleOf(subject, subject.localName) : "";
    const control = controlRoles.has(role);
    const pointer = shown && !scope.pointer && !control && !scope.mute && style.cursor === "pointer";
    const listens = shown && !control && !scope.pointer && !scope.mute && reactsToClicks(element, tag);
    if (pointer || (control && role !== "listbox")) scope = { ...scope, pointer: true };
    if (control && scope.mute && subject === element) scope = { ...scope, mute: false };
    if (shown && pictures.has(tag)) this.pictures.push([element, clip]);

    if (!role && !pointer && !listens) {
      if (childless.has(tag)) return;
      const block = display !== "inline" && display !== "contents";
      if (block) this.endLine(into, outer.clip);
      const start = into.length;
      this.children(element, tag, into, scope, shown);
      if (!block) return;
      this.endLine(into, scope.clip);
      const only = into.length === start + 1 ? into[start] : undefined;
      if (only) only.element ??= element;
      return;
    }

    this.endLine(into, outer.clip);
    const item = this.item(subject, role, clip);
    item.element = element;
    const runs = this.runs.length;
    if (!childless.has(tag) && !(role === "textbox" && isEditingHost(element))) {
      this.children(element, tag, item.children, scope, shown);
      this.endLine(item.children, scope.clip);
    }
    if (role === "button") this.runs.length = runs; // A button's text labels nothing else.
    const isPart = role === "row" || cellRoles.has(role);
    if (pointer || (listens && (isPart || isOneThing(item.children)))) item.states |= State.clickable;
    else if (!role) {
      for (const child of item.children) into.push(child);
      return;
    }
    item.role ||= "generic";
    if (control || item.states & State.clickable) this.controls++;
    place(item, subject, into);
    if (control && !item.name && role !== "button" && role !== "link") this.unnamed.push([item, element, this.runs.length]);
  }

  /**
   * @param {Element} element
   * @param {string} role
   * @param {Clip} clip
   * @returns {Item}
   */
  item(element, role, clip) {
    const tag = element.localName;
    const states = statesOf(element, tag) | (element === this.focused && tag !== "body" ? State.focused : 0);
    let value = "";
    if (role === "link") value = addressOf(element, this.origin);
    else if (role !== "button" && (controlRoles.has(role) || role === "progressbar" || role === "meter")) {
      value = contentOf(element).slice(0, maxText + 1);
    }
    if (states & State.password && value) value = "•";
    const name = givenName(element, tag) || (childless.has(tag) ? hintOf(element) : "");
    /** @type {Item} */
    const item = { role, name, value, states, element, run: null, clip, children: [] };
    if (element instanceof HTMLSelectElement) {
      const options = Array.from(element.options, (option) => tidy(option.label)).join(" | ");
      item.children = [{ ...item, role: "options", name: options, value: "", states: 0, element: null, children: [] }];
    }
    // The browser shows its reason in a bubble that is not part of the page.
    const reason = states & State.invalid && !(states & State.password) && /** @type {HTMLInputElement} */ (element).validationMessage;
    if (reason) item.children.push({ ...item, role: "alert", name: tidy(reason), value: "", states: 0, element: null, children: [] });
    return item;
  }
}

/**
 * Whether a checkbox, radio button or file picker is out of sight, so that its label is what people operate.
 * @param {Element} control
 */
function isStandIn(control) {
  if (!(control instanceof HTMLInputElement) || !/^(checkbox|radio|file)$/.test(control.type)) return false;
  const box = control.getBoundingClientRect();
  return box.width <= 1 || box.height <= 1 || box.right + scrollX < 0 || !control.checkVisibility(drawn);
}

/**
 * Whether a transparent element is only waiting to be scrolled to, or is on its way in.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function fadesIn(element, style) {
  const animated = style.transitionDuration !== "0s" || style.animationName !== "none";
  return animated && style.position !== "absolute" && element.getBoundingClientRect().top >= innerHeight;
}

/**
 * @param {import("./nodes.js").Known} element
 * @param {string} tag
 */
function reactsToClicks(element, tag) {
  if (tag === "body" || tag === "html") return false;
  if (element.computerListens) return true;
  return element.hasAttributes() && (element.hasAttribute("onclick") || element.getAttribute("tabindex") === "0");
}

/**
 * @param {number} budget
 * @param {number} known the last walk that the caller has seen, if it wants boxes only for what is new; else 0
 */
export function walk(budget, known) {
  prune();
  forgetLabels();
  ask("listeners");
  const pass = new Walk(budget);
  const { viewport } = pass;
  const scope = { clip: viewport, absoluteClip: viewport, pointer: false, mute: false, faded: false };
  /** @type {Item[]} */
  const items = [];
  if (document.documentElement) pass.element(document.documentElement, items, scope);
  for (const [item, field, next] of pass.unnamed) item.name = labelBeside(field, item.role, pass.runs, next);
  renewRecycled(pass.rows);
  const measure = !document.hidden && !known;
  return {
    ...serialise(items, known, pass.layers),
    pictures: measure ? pass.pictures.map(([e, clip]) => boxText(showing(e.getBoundingClientRect(), clip))).filter(Boolean) : [],
    cut: pass.budget < 0,
  };
}

/**
 * Refuses an id whose element now stands for another record.
 * @param {number} id
 */
export function checkCurrent(id) {
  const element = elementOf(id);
  if (rowWasRewritten(element)) walk(Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY);
  if (element.computerId !== id) throw new Refusal("stale");
}

/** The ids of the frames that are drawn. */
export function frames() {
  return queryDeep("iframe, frame")
    .filter((frame) => frame.checkVisibility(drawn))
    .map(idOf);
}
