// The label that a person would read beside a field that has none.

/**
 * A stretch of text as it was met in the walk.
 * @typedef {{text: string, first: Text, last: Text, rect?: DOMRect}} Run
 */

const maxLabel = 80;
const reach = 30; // runs on either side of the field, in reading order

// One range serves all: every range that exists slows each change to the document.
const range = new Range();

/** @param {Run} run */
export function rectOfRun(run) {
  if (!run.rect) {
    range.setStart(run.first, 0);
    range.setEnd(run.last, run.last.length);
    run.rect = range.getBoundingClientRect();
  }
  return run.rect;
}

/**
 * How far the text is from where the field's label would be; infinite if it is no such place.
 * @param {DOMRect} text
 * @param {DOMRect} field
 * @param {boolean} small a checkbox or the like, whose label follows it
 * @param {boolean} rtl
 */
function distance(text, field, small, rtl) {
  const sameLine = text.top < field.bottom - 2 && text.bottom > field.top + 2;
  if (sameLine) {
    const [left, right] = [field.left - text.right, text.left - field.right];
    const [before, after] = rtl ? [right, left] : [left, right];
    if (before > -2 && before < 400) return (small ? 60 : 0) + before / 10;
    if (small && after > -2 && after < 60) return after / 10;
  }
  const above = field.top - text.bottom;
  const aligned = text.left < field.right && text.right > field.left;
  return aligned && above > -3 && above < 40 ? (small ? 110 : 41) + above : Number.POSITIVE_INFINITY;
}

/**
 * @param {Element} field
 * @param {string} role
 * @param {Run[]} runs
 * @param {number} next the index of the first run after the field
 */
export function labelBeside(field, role, runs, next) {
  const box = field.getBoundingClientRect();
  const small = role === "checkbox" || role === "radio" || role === "switch";
  const rtl = getComputedStyle(field).direction === "rtl";
  let best = "";
  let least = Number.POSITIVE_INFINITY;
  for (let step = 0; step < reach && least > 40; step++) {
    for (const run of [runs[next - 1 - step], runs[next + step]]) {
      if (!run || run.text.length > maxLabel || !/[\p{L}\p{N}]/u.test(run.text)) continue;
      const far = distance(rectOfRun(run), box, small, rtl);
      if (far < least) [best, least] = [run.text, far];
    }
  }
  return best.replace(/\s*:$/, "");
}
