// The outline as it is sent to Go, with the part of each element that is on screen.

import { rectOfRun } from "./beside.js";
import { idOf } from "./nodes.js";

/** @typedef {import("./shape.js").Item} Item */
/** @typedef {import("./shape.js").Clip} Clip */

/**
 * @param {Clip} a
 * @param {Clip} b
 * @returns {Clip}
 */
export function intersect(a, b) {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  };
}

/**
 * The part of a box that shows, as "x y width height"; empty if none does.
 * @param {DOMRect} box
 * @param {Clip} clip
 */
export function showing(box, clip) {
  if (box.top >= clip.bottom) return "";
  const { left, top, right, bottom } = intersect(box, clip);
  if (right <= left || bottom <= top) return "";
  return `${Math.round(left)} ${Math.round(top)} ${Math.ceil(right - left)} ${Math.ceil(bottom - top)}`;
}

/**
 * Writes an item a line, in fields that tabs separate: depth, id, role, states, box, name, value.
 * @param {Item[]} items
 * @param {number} depth
 * @param {boolean} measure
 * @returns {string}
 */
export function serialise(items, depth, measure) {
  let out = "";
  for (const { role, name, value, states, element, run, clip, children } of items) {
    let box = measure && element ? showing(element.getBoundingClientRect(), clip) : "";
    if (measure && run && (box || !element)) box = showing(rectOfRun(run), clip);
    const oneLine = value.replaceAll("\n", "\r");
    out += `${depth}\t${element ? idOf(element) : 0}\t${role}\t${states}\t${box}\t${name}\t${oneLine}\n`;
    if (children.length) out += serialise(children, depth + 1, measure && (box !== "" || role !== "row"));
  }
  return out;
}
