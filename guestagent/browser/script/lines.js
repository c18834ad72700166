// The outline as it is sent to Go, with the part of each element that is on screen.

import { rectOfRun } from "./beside.js";
import { exposedPart } from "./layers.js";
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
 * The part of a box that is within the clip, if any is.
 * @param {DOMRect} box
 * @param {Clip} clip
 */
export function showing(box, clip) {
  if (box.top >= clip.bottom) return null;
  const part = intersect(box, clip);
  return part.right > part.left && part.bottom > part.top ? part : null;
}

/**
 * A box as "x y width height".
 * @param {Clip | null} box
 */
export function boxText(box) {
  if (!box) return "";
  const { left, top, right, bottom } = box;
  return `${Math.round(left)} ${Math.round(top)} ${Math.ceil(right - left)} ${Math.ceil(bottom - top)}`;
}

/** Counts the walks of this document. */
let walks = 0;

/**
 * Notes an item's content on its element, and returns the number of the walk that first saw it so.
 * @param {import("./nodes.js").Known} element
 * @param {Item} item
 */
function lastChange(element, { role, name, value, states }) {
  const was = element.computerLine;
  if (was?.walk === walks - 1 && was.name === name && was.value === value && was.states === states && was.role === role) {
    was.walk = walks;
    return was.changed;
  }
  element.computerLine = { role, name, value, states, walk: walks, changed: walks };
  return walks;
}

/**
 * Writes an item a line, in fields that tabs separate: depth, id, role, states, box, name, value.
 * Measuring is the costly part, so only what has changed since the walk numbered `known` gets a box.
 * @param {Item[]} tree
 * @param {number} known
 * @param {import("./layers.js").Layer[]} layers
 */
export function serialise(tree, known, layers) {
  walks++;
  let lines = "";
  /**
   * @param {Item[]} items
   * @param {number} depth
   * @param {boolean} mayShow
   */
  const write = (items, depth, mayShow) => {
    for (const item of items) {
      const { role, name, value, states, element, run, clip, children } = item;
      const measure = (!element || lastChange(element, item) > known || role === "iframe") && mayShow;
      let box = measure && element ? showing(element.getBoundingClientRect(), clip) : null;
      if (measure && run && (box || !element)) box = showing(rectOfRun(run), clip);
      const place = boxText(box && exposedPart(layers, item, box));
      lines += `${depth}\t${element ? idOf(element) : 0}\t${role}\t${states}\t${place}\t${name}\t${value.replaceAll("\n", "\r")}\n`;
      if (children.length) write(children, depth + 1, mayShow && !(measure && role === "row" && !box));
    }
  };
  write(tree, 0, !document.hidden);
  return { lines, walk: walks };
}
