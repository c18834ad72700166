import { Fragment } from "preact";

/** Texts beside their names. One that is absent is left out. */
export function Facts({ values }: { values: Record<string, string | undefined> }) {
  return (
    <dl class="facts">
      {Object.entries(values).map(
        ([name, text]) =>
          text !== undefined && (
            <Fragment key={name}>
              <dt>{name}</dt>
              <dd class="written">{text}</dd>
            </Fragment>
          ),
      )}
    </dl>
  );
}
