import { effect, signal } from "@preact/signals";

const key = "token";

/** The owner's token. Unlike a cookie, local storage is not shared with other ports. */
export const token = signal(localStorage.getItem(key));

effect(() => (token.value ? localStorage.setItem(key, token.value) : localStorage.removeItem(key)));

// Signing in or out in one tab does so in all.
addEventListener("storage", () => {
  token.value = localStorage.getItem(key);
});
