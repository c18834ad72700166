// Whether the page has finished what an action began.

import { ask } from "./nodes.js";

/** Properties whose animation changes what shows, or where. A focus ring that fades in does not. */
const telling = /^(opacity|visibility|display|transform|translate|scale|(max-)?(height|width)|top|left|right|bottom|margin|grid-template)/;

/** @param {number} since */
function animating(since) {
  const clock = Date.now() - performance.now();
  return document.getAnimations().some((animation) => {
    if (animation.playState !== "running") return false;
    if (animation instanceof CSSTransition && !telling.test(animation.transitionProperty)) return false;
    if (Number(animation.effect?.getComputedTiming().endTime) > 1000) return false;
    return animation.startTime === null || clock + Number(animation.startTime) >= since;
  });
}

/**
 * Whether a short timer or animation that began after `since` has yet to end.
 * @param {number} since
 */
function working(since) {
  return !document.hidden && (ask("timers", since) || animating(since));
}

/** @param {number} ms */
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Lets the tasks that are already queued run first. */
const nextTask = () =>
  new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = resolve;
    port2.postMessage(0);
  });

/**
 * Waits until the page has nothing left to do, and returns false if `ms` pass first.
 * @param {number} since
 * @param {number} ms
 */
export async function rest(since, ms) {
  const deadline = Date.now() + ms;
  for (;;) {
    // Frameworks render in one task and run effects in the next.
    await nextTask();
    await nextTask();
    if (!working(since)) return true;
    while (working(since)) {
      if (Date.now() >= deadline) return false;
      await pause(2);
    }
  }
}

/** Waits until what is laid out now has been handed to the screen. */
export function painted() {
  const twoFrames = new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  return Promise.race([twoFrames, pause(100)]);
}
