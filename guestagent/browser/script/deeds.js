// Tells of each submit and click, however it was made, so that a review can list the ones that matter.

import { forgetLabels, givenName, hintOf, spokenText } from "./names.js";

const controls = "button, a, input, summary, [role=button], [role=link], [role^=menuitem], [role=option]";

/** Longer text under the pointer is prose, and names nothing. */
const longestName = 60;

/** @param {string} word */
function tellDeed(word) {
  /** @type {any} */ (globalThis).computerTell?.(word);
}

function tellSubmit() {
  tellDeed(`submit ${self.origin}`);
}

/** @param {Event} event */
function tellClick(event) {
  const path = event.composedPath().filter((target) => target instanceof Element);
  const control = path.find((element) => element.matches(controls));
  const clicked = control ?? path[0];
  if (!clicked || clicked.matches("textarea, input:not([type=button], [type=submit], [type=image])")) return;
  if (!control && (clicked.childElementCount > 2 || (clicked.textContent ?? "").trim().length > longestName)) return;
  forgetLabels();
  const name = `${givenName(clicked, clicked.localName) || spokenText(clicked)} ${hintOf(clicked)}`;
  tellDeed(`click ${self.origin} ${name.slice(0, 4 * longestName)}`);
}

export function watchDeeds() {
  addEventListener("submit", tellSubmit, true);
  addEventListener("click", tellClick, true);
}
