// What lies under a sticky bar, a menu or a modal dialog is not at its coordinates.

import { drawnParent, elementAt, holds, styleOf } from "./nodes.js";
import { controlRoles, State } from "./roles.js";

/** @typedef {import("./shape.js").Item} Item */
/** @typedef {import("./shape.js").Clip} Clip */

/**
 * An element that floats over the page. Only points inside one are hit-tested, which is slow on a large page.
 * @typedef {{element: Element, box: Clip}} Layer
 */

/**
 * What hides an item at a point, if anything does. A backdrop takes a control's clicks, but text can be read through it.
 * @param {Layer[]} layers
 * @param {Item} item
 * @param {Element} element the item's, or the one that holds its text
 * @param {number} x
 * @param {number} y
 */
function hiderAt(layers, item, element, x, y) {
  const over = layers.filter(
    ({ element: layer, box }) => x >= box.left && x < box.right && y >= box.top && y < box.bottom && !holds(layer, element),
  );
  const hit = over.length ? elementAt(x, y) : null;
  const layer = hit && !holds(element, hit) && over.find((one) => holds(one.element, hit))?.element;
  if (!layer || styleOf(element).pointerEvents === "none") return null; // A hit test passes through such an element.
  if (controlRoles.has(item.role) || item.role === "iframe" || item.states & State.clickable) return hit;
  for (let e = /** @type {Element | null} */ (hit); e && holds(layer, e); e = drawnParent(e)) {
    const { left, top, right, bottom } = e.getBoundingClientRect();
    const { backgroundColor, opacity } = styleOf(e);
    const solid = opacity === "1" && !/^rgba|\//.test(backgroundColor);
    if (solid && x >= left && x < right && y >= top && y < bottom) return e;
  }
  return null;
}

/**
 * The item's box, or an edge of it if its middle is hidden, or null.
 * @param {Layer[]} layers
 * @param {Item} item
 * @param {Clip} box
 */
export function exposedPart(layers, item, box) {
  const element = item.element ?? item.run?.first.parentElement;
  const container = item.children.length > 0 && item.role !== "row" && !controlRoles.has(item.role);
  if (!layers.length || !element || container) return box;
  const { left, top, right, bottom } = box;
  const [across, down] = [(right - left) / 3, (bottom - top) / 3];
  const parts = [
    box,
    { ...box, top: bottom - down },
    { ...box, bottom: top + down },
    { ...box, right: left + across },
    { ...box, left: right - across },
  ];
  for (const part of parts) {
    const hider = hiderAt(layers, item, element, (part.left + part.right) / 2, (part.top + part.bottom) / 2)?.getBoundingClientRect();
    if (!hider) return item.role === "iframe" ? box : part; // A frame's box clips its content.
    if (hider.left <= left && hider.top <= top && hider.right >= right && hider.bottom >= bottom) break;
  }
  return null;
}
