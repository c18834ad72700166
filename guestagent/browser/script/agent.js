// The entry point of the isolated world.

import { around, caption, captioned, chain, plainPart, revealer, under } from "./around.js";
import { watchDeeds } from "./deeds.js";
import { beginFill, choose, content, fileInput, focus, listState, option, plainContent, readBack, typingTarget } from "./fields.js";
import { follow, held, unfollow } from "./follow.js";
import { arm, disarm, expectPointer, pointerCame, watchInput } from "./guard.js";
import { elementOf, hearProbe, Refusal } from "./nodes.js";
import { painted, rest } from "./rest.js";
import { isSecret } from "./roles.js";
import { holdsSecret, ownOrigin, putSecret } from "./secret.js";
import { aim, find, frameOrigin, hovered, shows, through } from "./target.js";
import { checkCurrent, frames, walk } from "./walk.js";

/** Where the top document is on the screen. The browser's own bars are above it, and its borders are equal. */
function surface() {
  const zoom = devicePixelRatio;
  const [width, height] = [innerWidth * zoom, innerHeight * zoom];
  const gap = (outerWidth - width) / 2;
  const border = gap > 1 && gap < 40 ? gap : 0; // A wider gap is a side panel.
  return {
    url: location.href,
    title: document.title,
    hidden: document.hidden,
    focused: document.hasFocus(),
    zoom,
    area: {
      x: Math.round(screenX + border),
      y: Math.round(screenY + outerHeight - height - border),
      width: Math.round(width),
      height: Math.round(height),
    },
  };
}

/** @type {Record<string, (...args: any[]) => unknown>} */
const methods = {
  aim(id, need) {
    checkCurrent(id);
    return aim(id, need);
  },
  arm,
  around,
  beginFill,
  caption,
  captioned,
  chain,
  choose,
  content,
  disarm,
  expectPointer,
  fileInput,
  find,
  focus,
  follow,
  frameOrigin,
  frames,
  held,
  holdsSecret,
  hovered,
  listState,
  option,
  ownOrigin,
  painted,
  plainContent,
  plainPart,
  pointerCame,
  putSecret,
  read: (budget, known) => ({ ...surface(), ...walk(budget, known) }),
  readBack,
  rest,
  revealer,
  shows,
  surface,
  through,
  typingTarget,
  under,
  unfollow,
};

/** @param {string} channel */
export function start(channel) {
  const world = /** @type {any} */ (globalThis);
  if (world.computer) return;
  world.computer = {
    elementOf,
    /**
     * Runs steps in order, and stops at the first refusal. One round trip costs more than most steps do.
     * @param {[string, ...unknown[]][]} steps
     */
    async run(steps) {
      const results = [];
      try {
        for (const [name, ...args] of steps) results.push((await methods[name]?.(...args)) ?? null);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        return { results, refusal: { ...error } };
      }
      return { results };
    },
  };
  hearProbe(channel);
  watchInput();
  watchDeeds();
  addEventListener("input", (event) => isSecret(/** @type {Element} */ (event.composedPath()[0])), true);
  for (const state of ["busy", "idle"]) addEventListener(channel + state, () => world.computerTell?.(state));
  // The protocol tells of a download only once its server has answered.
  world.navigation?.addEventListener("navigate", (/** @type {{downloadRequest: string | null}} */ event) => {
    if (event.downloadRequest !== null) world.computerTell?.("download");
  });
  if (window !== top) return;
  // The current tab is the one that came to the front last, whoever brought it there.
  const tell = (/** @type {string} */ what) => document.hidden || world.computerTell?.(what);
  addEventListener("visibilitychange", (event) => event.isTrusted && tell("shown"), true);
  addEventListener("focus", (event) => event.isTrusted && tell("shown"));
  world.computerTell?.(document.visibilityState);
}
