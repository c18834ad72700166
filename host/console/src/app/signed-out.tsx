import { linkFault } from "../api/session";
import { Snippet } from "../ui/copy";
import { sentence } from "../ui/format";
import { Toasts } from "../ui/toast";

export function SignedOut() {
  const fault = linkFault.value;
  return (
    <main class="signed-out">
      <div class="card">
        <img src="/assets/icon.svg" alt="" width={40} height={40} />
        <h1>{fault ? sentence(fault.message) : "Sign in to the console"}</h1>
        <p class="muted">Run this in a terminal. It opens a link that signs this browser in, and works only once.</p>
        <Snippet text="computer-mcp open" label="command" />
      </div>
      <Toasts />
    </main>
  );
}
