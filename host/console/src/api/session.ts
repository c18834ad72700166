import { signal } from "@preact/signals";
import { post } from "./client";
import { asFault, type Fault } from "./fault";
import { token } from "./token";

/** Why the link in the address did not sign this browser in. */
export const linkFault = signal<Fault>();

/** Trades the address's single-use code, if it has one, for a token. */
export async function signInFromLink() {
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (code === null) return;
  history.replaceState(null, "", location.pathname + location.search);
  try {
    token.value = (await post<{ token: string }>("/v1/console/sign-in", { code })).token;
    linkFault.value = undefined;
  } catch (error) {
    linkFault.value = asFault(error);
  }
}

export async function signOut() {
  await post("/v1/console/sign-out");
  linkFault.value = undefined;
  token.value = null;
}
