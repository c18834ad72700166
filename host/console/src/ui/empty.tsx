import "./empty.css";
import type { ComponentChildren } from "preact";
import { Icon, type IconName } from "./icon";
import { Prose } from "./notice";

interface Props {
  icon: IconName;
  title: string;
  /** What to do next. */
  text: string;
  children?: ComponentChildren;
}

export function Empty({ icon, title, text, children }: Props) {
  return (
    <div class="empty">
      <span class="empty-icon">
        <Icon name={icon} size={22} />
      </span>
      <h2 class="written">{title}</h2>
      <Prose text={text} />
      {children && <div class="empty-next">{children}</div>}
    </div>
  );
}
