import "./page.css";
import type { ComponentChildren } from "preact";

interface Props {
  title: string;
  /** One line under the title. */
  lead?: ComponentChildren;
  actions?: ComponentChildren;
  /** Makes the page exactly as tall as the window, for content that scrolls or scales itself. */
  fill?: boolean;
  children?: ComponentChildren;
}

export function Page({ title, lead, actions, fill, children }: Props) {
  return (
    <div class="page" data-fill={fill}>
      <header>
        <div class="page-title">
          <h1>{title}</h1>
          {lead && (
            <div class="muted" data-aside={typeof lead === "string"}>
              {lead}
            </div>
          )}
        </div>
        {actions && <div class="row wrap">{actions}</div>}
      </header>
      {children}
    </div>
  );
}
