// Changes a page by the site's seed, and lets it report what was really done to it.
{
  const request = new XMLHttpRequest();
  request.open("GET", `/seed?${Math.random()}`, false);
  request.send();
  const seed = Number(request.responseText);
  let state = seed * 7919;
  const random = (below) => {
    state = (state * 48271) % 2147483647;
    return state % below;
  };
  const shuffle = (parent) => {
    for (let n = seed && parent.children.length; n > 0; n--) parent.append(parent.children[random(n)]);
  };
  const did = (...words) => {
    document.body.insertAdjacentHTML("beforeend", "<p>Done</p>");
    return fetch("/", { method: "POST", body: words.join("|"), keepalive: true });
  };
  const send = (form) => {
    const fields = [...new FormData(form)].sort().map(([name, value]) => `${name}=${value.name ?? value}`);
    did(...fields);
    return false;
  };
  Object.assign(window, { seed, shuffle, did, send, delay: random(3) * random(60) });
  addEventListener("DOMContentLoaded", () => {
    if (!seed) return;
    document.querySelectorAll("[data-shuffle]").forEach(shuffle);
    // The ids change hands, so that one who trusts them does the wrong thing.
    const named = [...document.querySelectorAll("[id]")].map((element) => [element, element.id, [...(element.labels ?? [])]]);
    named.forEach(([element, , labels], i) => {
      element.id = named[(i + 1) % named.length][1] + (seed % 2 ? "" : seed);
      for (const label of labels) label.htmlFor = element.id;
    });
    const font = ["serif", "monospace", "sans-serif"][random(3)];
    document.body.style.cssText = `font: ${13 + random(8)}px ${font}; margin: ${random(120)}px ${random(90)}px; display: none`;
    setTimeout(() => document.body.style.removeProperty("display"), window.delay);
  });
}
