import type { ComponentChildren } from "preact";

/** A titled part of a page. Its action stands at the end of the title's line. */
export function Section({ title, action, children }: { title: string; action?: ComponentChildren; children: ComponentChildren }) {
  return (
    <section class="stack tight">
      <div class="row">
        <h3 class="muted written grow">{title}</h3>
        {action}
      </div>
      {children}
    </section>
  );
}
