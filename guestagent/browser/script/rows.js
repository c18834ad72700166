// Virtual lists, and lists keyed by position, show other records in the same elements. The Remove button of what is now
// another record is another button, so such a row gets new ids.

import { drawnParent, queryDeep, shadowOf } from "./nodes.js";

/** @typedef {import("./beside.js").Run} Run */
/** @typedef {import("./nodes.js").Known} Known */

/**
 * The first words of each row at the last walk, which say what record it shows.
 * @typedef {{run: Run, raw: string}} Lead
 * @type {Map<Element, Lead>}
 */
let leads = new Map();

/** @param {Run} run */
const rawOf = (run) => (run.first === run.last ? run.first.data : run.first.data + run.last.data);

/**
 * Notes a possible row: an element that holds a control. Numbers alone, such as a rank or a clock, name no record.
 * @param {Map<Element, Lead>} rows
 * @param {Element} element
 * @param {Run[]} runs
 * @param {number} start the index of the element's first run
 */
export function noteRow(rows, element, runs, start) {
  for (let i = start; i < start + 4; i++) {
    const run = runs[i];
    if (!run) return;
    if (!/\p{L}/u.test(run.text)) continue;
    rows.set(element, { run, raw: rawOf(run) });
    return;
  }
}

/** @param {Element} row */
const rowKind = (row) => (row.matches("tr, li, [role]") ? row.localName : `${row.localName}.${row.classList[0]} ${row.childElementCount}`);

/**
 * Ends the ids in each row that shows another record. One row with new words was merely edited,
 * unless they were another row's.
 * @param {Map<Element, Lead>} rows
 */
export function renewRecycled(rows) {
  const before = leads;
  leads = rows;
  /** @type {Element[]} */
  const changed = [];
  for (const [row, { run }] of rows) if ((before.get(row)?.run.text ?? run.text) !== run.text) changed.push(row);
  if (!changed.length) return;
  const moved = new Set();
  for (const [row, { run }] of before) if (rows.get(row)?.run.text !== run.text) moved.add(`${rowKind(row)} ${run.text}`);
  for (const siblings of Map.groupBy(changed, drawnParent).values()) {
    for (const [kind, alike] of Map.groupBy(siblings, rowKind)) {
      for (const row of alike) if (alike.length > 1 || moved.has(`${kind} ${rows.get(row)?.run.text}`)) endIds(row);
    }
  }
}

/** @param {Element} row */
function endIds(row) {
  const shadow = shadowOf(row);
  for (const element of /** @type {Known[]} */ ([row, ...queryDeep("*", row), ...(shadow ? queryDeep("*", shadow) : [])])) {
    delete element.computerId;
    delete element.computerLine;
  }
}

/**
 * Whether a row that holds the element may have been given other words since the last walk.
 * @param {Element} element
 */
export function rowWasRewritten(element) {
  for (let e = /** @type {Element | null} */ (element); e; e = drawnParent(e)) {
    const lead = leads.get(e);
    if (lead && (!lead.run.first.isConnected || rawOf(lead.run) !== lead.raw)) return true;
  }
  return false;
}
