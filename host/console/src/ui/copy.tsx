import "./copy.css";
import { useState } from "preact/hooks";
import { Button, IconButton, type Kind } from "./button";
import { toastFault } from "./toast";

/** Copies text at the owner's click. With compact it shows only an icon. */
export function CopyButton({ text, label, kind, compact }: { text: string; label: string; kind?: Kind; compact?: boolean }) {
  const [copied, setCopied] = useState(false);
  function copy() {
    navigator.clipboard.writeText(text).then(() => {
      setCopied(true);
      setTimeout(() => setCopied(false), 1500);
    }, toastFault);
  }
  const icon = copied ? "check" : "copy";
  if (compact) return <IconButton icon={icon} label={copied ? "Copied" : label} onClick={copy} />;
  return (
    <Button kind={kind} icon={icon} onClick={copy}>
      {label}
      <output class="unseen">{copied && "Copied"}</output>
    </Button>
  );
}

/** A command or a piece of configuration, ready to copy. */
export function Snippet({ text, label }: { text: string; label: string }) {
  return (
    <div class="snippet">
      <pre>{text.trimEnd()}</pre>
      <CopyButton text={text} label={`Copy ${label}`} compact />
    </div>
  );
}
