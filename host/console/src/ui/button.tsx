import "./button.css";
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { Icon, type IconName } from "./icon";
import { toastFault } from "./toast";

export type Kind = "plain" | "primary" | "danger" | "quiet";

interface Props extends Omit<JSX.ButtonHTMLAttributes<HTMLButtonElement>, "onClick" | "icon" | "label"> {
  kind?: Kind;
  icon?: IconName;
  busy?: boolean;
  /** While a promise that it returns is pending the button is busy, and a failure becomes a toast. */
  onClick?: () => unknown;
}

export function Button({ kind = "plain", icon, busy, onClick, children, ...rest }: Props) {
  const [pending, setPending] = useState(false);
  const waiting = busy || pending;
  async function click(event: Event) {
    // A disabled button would lose the keyboard's focus.
    if (waiting) return event.preventDefault();
    const result = onClick?.();
    if (!(result instanceof Promise)) return;
    setPending(true);
    await result.catch(toastFault);
    setPending(false);
  }
  const shown = waiting ? "spinner" : icon;
  return (
    <button type="button" class="button" data-kind={kind} aria-busy={waiting} onClick={click} {...rest}>
      {shown && <Icon name={shown} />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: Props & { icon: IconName; label: string }) {
  return <Button kind="quiet" data-square aria-label={label} title={label} {...rest} />;
}

export function LinkButton(props: { href: string; kind?: Kind; icon?: IconName; children: ComponentChildren }) {
  return (
    <a class="button" data-kind={props.kind ?? "plain"} href={props.href}>
      {props.icon && <Icon name={props.icon} />}
      {props.children}
    </a>
  );
}
