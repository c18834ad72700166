import "./field.css";
import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";
import { Icon, type IconName } from "./icon";

/** Gives one input, select or textarea its label and its help. */
export function Field({ label, help, children }: { label: string; help?: string; children: ComponentChildren }) {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child.
    <label class="field">
      <span>{label}</span>
      {children}
      {help && <small>{help}</small>}
    </label>
  );
}

interface SegmentedProps<T> {
  label: string;
  value: T;
  /** An option with an icon shows only that. */
  options: { value: T; label: string; icon?: IconName }[];
  onChange(value: T): void;
}

/** One choice among a few, all in view. */
export function Segmented<T extends string>({ label, value, options, onChange }: SegmentedProps<T>) {
  const name = useId();
  const [, redraw] = useState({});
  function choose(next: T) {
    onChange(next);
    // The browser has moved the mark already. It goes back unless the choice was taken up.
    redraw({});
  }
  return (
    <fieldset class="segmented" aria-label={label}>
      {options.map((option) => (
        <label key={option.value} title={option.icon && option.label}>
          <input class="unseen" type="radio" name={name} checked={option.value === value} onChange={() => choose(option.value)} />
          {option.icon && <Icon name={option.icon} />}
          <span class={option.icon && "unseen"}>{option.label}</span>
        </label>
      ))}
    </fieldset>
  );
}
