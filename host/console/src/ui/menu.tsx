import "./menu.css";
import type { ComponentChildren } from "preact";
import { useId, useRef, useState } from "preact/hooks";
import { Icon, type IconName } from "./icon";
import { toastFault } from "./toast";

interface Props {
  label: string;
  /** What the button shows, with its class; three dots if absent. */
  face?: ComponentChildren;
  class?: string;
  children: ComponentChildren;
}

/** A button that opens a list of MenuItems. The browser closes it on Escape or a click elsewhere. */
export function Menu({ label, face, class: look = "button", children }: Props) {
  const id = useId();
  const button = useRef<HTMLButtonElement>(null);
  const [place, setPlace] = useState<Record<string, number>>();

  function toggle(opening: boolean) {
    const box = button.current?.getBoundingClientRect();
    if (!opening || !box) return setPlace(undefined);
    const vertical: Record<string, number> =
      box.bottom > innerHeight * 0.65 ? { bottom: innerHeight - box.top + 4 } : { top: box.bottom + 4 };
    setPlace({
      ...vertical,
      ...(face && box.left < innerWidth / 2 ? { left: box.left, minWidth: box.width } : { right: Math.max(8, innerWidth - box.right) }),
    });
  }

  function move(event: KeyboardEvent, list: HTMLElement) {
    const items = [...list.querySelectorAll("button")];
    const at = items.indexOf(document.activeElement as HTMLButtonElement);
    const next = { ArrowDown: (at + 1) % items.length, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    items.at(next)?.focus();
  }

  const dots = face ? {} : { "data-kind": "quiet", "data-square": true };
  return (
    <>
      <button ref={button} type="button" class={look} popovertarget={id} aria-haspopup="menu" aria-label={label} {...dots}>
        {face ?? <Icon name="more" />}
      </button>
      <div
        id={id}
        class="menu"
        role="menu"
        popover="auto"
        style={place}
        onBeforeToggle={(event) => toggle(event.newState === "open")}
        onToggle={(event) => event.currentTarget.querySelector("button")?.focus()}
        onKeyDown={(event) => move(event, event.currentTarget)}
      >
        {place && children}
      </div>
    </>
  );
}

export function MenuItem(props: { icon?: IconName; danger?: boolean; onClick(): unknown; children: ComponentChildren }) {
  function choose(event: Event) {
    (event.currentTarget as HTMLElement).closest<HTMLElement>(".menu")?.hidePopover();
    Promise.resolve(props.onClick()).catch(toastFault);
  }
  return (
    <button type="button" role="menuitem" data-danger={props.danger} onClick={choose}>
      {props.icon && <Icon name={props.icon} />}
      {props.children}
    </button>
  );
}
