import { signal } from "@preact/signals";
import { type Query, withQuery } from "../api/client";

/** The address of the page that is shown. */
export const address = signal(new URL(location.href));

export function navigate(to: string, { replace = false } = {}) {
  if (replace) history.replaceState(null, "", to);
  else {
    history.pushState(null, "", to);
    document.querySelector("main")?.scrollTo(0, 0);
  }
  address.value = new URL(location.href);
}

/** The address of one of a computer's pages. */
export const pageOf = (computer: { name: string }, page = "", query?: Query) => withQuery(`/c/${computer.name}/${page}`, query);

/** A query parameter of the address, or "". A component that reads it is drawn again when it changes. */
export const parameter = (name: string) => address.value.searchParams.get(name) ?? "";

/** Changes query parameters without adding to the history. */
export function setParameters(query: Query) {
  const { pathname, searchParams } = address.peek();
  navigate(withQuery(pathname, { ...Object.fromEntries(searchParams), ...query }), { replace: true });
}

addEventListener("popstate", () => {
  address.value = new URL(location.href);
});

// Plain links move between pages without a load.
addEventListener("click", (event) => {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  const modified = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
  if (!link || modified || event.defaultPrevented || link.origin !== location.origin || link.target || link.hash) return;
  event.preventDefault();
  navigate(link.href, { replace: link.href === location.href });
});
