import { useState } from "preact/hooks";
import { Button } from "../ui/button";
import { CopyButton } from "../ui/copy";
import { closeDialog, Dialog } from "../ui/dialog";
import { Field } from "../ui/field";
import type { Session } from "./session";

/** Moves text either way without a shortcut, as a phone needs. */
export function ClipboardDialog({ session }: { session: Session }) {
  const [text, setText] = useState("");
  function fetchText() {
    session.onClipboard = setText;
    session.input({ kind: "getClipboard" });
  }
  function sendText() {
    if (session.input({ kind: "setClipboard", text })) closeDialog();
  }
  const held = session.held.value;
  return (
    <Dialog title="Clipboard">
      <form class="stack">
        <Field label="Text" help="On the screen, your usual keys for copy and paste work too. Nothing crosses until you ask.">
          <textarea rows={6} value={text} spellcheck={false} onInput={(event) => setText(event.currentTarget.value)} />
        </Field>
        <footer class="row wrap">
          <CopyButton text={text} label="Copy" kind="quiet" />
          <Button icon="download" disabled={!held} onClick={fetchText}>
            Get from computer
          </Button>
          <Button kind="primary" icon="upload" disabled={!held || !text} onClick={sendText}>
            Send to computer
          </Button>
        </footer>
      </form>
    </Dialog>
  );
}
