// Runs in the page's own world. Each hook is a Proxy that passes the call on unchanged.

/** @param {string} channel */
export function probe(channel) {
  const now = Date.now;
  const apply = Reflect.apply;
  const { addEventListener: listen, dispatchEvent: dispatch } = EventTarget.prototype;
  const Signal = MouseEvent;

  /**
   * @param {any} owner
   * @param {string} name
   * @param {(target: Function, self: any, args: any[]) => unknown} hook
   */
  const wrap = (owner, name, hook) => {
    owner[name] = new Proxy(owner[name], { apply: hook });
  };

  // A timer belongs to whatever began its chain, so a page's own clock or polling loop is never an action's work.
  const shortTimer = 500;
  /** @type {Map<number, number>} */
  const timers = new Map();
  let cause = 0;
  const later = queueMicrotask.bind(window);
  /**
   * The promises that a timer resolves belong to its chain too. They run next, a few steps deep.
   * @param {number} steps
   */
  const endCause = (steps) => {
    if (steps) later(() => endCause(steps - 1));
    else cause = 0;
  };

  // The desktop waits for the timeouts that follow input. It is told of them, as asking would keep the page awake.
  const inputEffect = 2500;
  let lastInput = 0;
  let told = 0;
  /** @type {Set<number>} */
  const following = new Set();
  /** @param {"busy" | "idle"} state */
  const tell = (state) => apply(dispatch, window, [new Signal(channel + state)]);
  /** @param {number} key */
  const over = (key) => {
    timers.delete(key);
    if (following.delete(key) && !following.size) tell("idle");
  };
  const noteInput = () => {
    lastInput = now();
  };
  for (const type of ["pointerdown", "pointerup", "keydown", "input"]) apply(listen, window, [type, noteInput, true]);

  /**
   * @param {string} set
   * @param {string[]} clears
   * @param {number} sign keeps the ids of frames and of timeouts apart
   */
  const track = (set, clears, sign) => {
    wrap(window, set, (target, self, args) => {
      const callback = args[0];
      if (typeof callback !== "function") return apply(target, self, args);
      const began = cause || now();
      let key = 0;
      args[0] = (/** @type {unknown[]} */ ...values) => {
        cause = began;
        try {
          return apply(callback, window, values);
        } finally {
          endCause(8);
          over(key);
        }
      };
      const id = apply(target, self, args);
      key = sign * id;
      if (args[1] > shortTimer) return id;
      timers.set(key, began);
      if (key > 0 && began >= lastInput && now() < lastInput + inputEffect) {
        if (told !== lastInput || !following.size) tell("busy");
        told = lastInput;
        following.add(key);
      }
      return id;
    });
    for (const clear of clears) {
      wrap(window, clear, (target, self, args) => {
        over(sign * args[0]);
        return apply(target, self, args);
      });
    }
  };
  track("setTimeout", ["clearTimeout", "clearInterval"], 1);
  track("requestAnimationFrame", ["cancelAnimationFrame"], -1);

  /** @type {WeakRef<Element>[]} */
  let listening = [];
  const maxListening = 100_000;
  /** @param {unknown} target */
  const noteListener = (target) => {
    if (target instanceof Element && listening.length < maxListening) listening.push(new WeakRef(target));
  };
  wrap(EventTarget.prototype, "addEventListener", (target, self, args) => {
    if (args[0] === "click" || args[0] === "dblclick" || args[0] === "mousedown") noteListener(self);
    return apply(target, self, args);
  });
  const onclick = Object.getOwnPropertyDescriptor(HTMLElement.prototype, "onclick");
  if (onclick) {
    wrap(onclick, "set", (target, self, args) => {
      if (args[0]) noteListener(self);
      return apply(target, self, args);
    });
    Object.defineProperty(HTMLElement.prototype, "onclick", onclick);
  }

  // An event cannot carry a closed root to another world, but it can carry a node that is then put inside it.
  wrap(Element.prototype, "attachShadow", (target, self, args) => {
    const root = apply(target, self, args);
    if (root.mode === "closed") {
      const courier = new Comment();
      apply(dispatch, window, [new Signal(`${channel}root`, { relatedTarget: courier })]);
      root.append(courier);
      apply(dispatch, window, [new Signal(`${channel}root`)]);
      courier.remove();
    }
    return root;
  });

  /** @param {CustomEvent<number>} question */
  const answerTimers = (question) => {
    for (const began of timers.values()) {
      if (began >= question.detail) return question.preventDefault();
    }
  };
  const answerListeners = () => {
    listening = listening.filter((weak) => {
      const element = weak.deref();
      if (!element?.isConnected) return element;
      apply(dispatch, element, [new Signal(`${channel}listens`, { composed: true })]);
      return false;
    });
  };
  apply(listen, window, [`${channel}timers`, answerTimers]);
  apply(listen, window, [`${channel}listeners`, answerListeners]);
}
