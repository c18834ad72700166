import "./toast.css";
import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { asFault } from "../api/fault";
import { sentence } from "./format";
import { Icon } from "./icon";
import { Prose } from "./notice";

interface Toast {
  text: string;
  hint?: string;
  failed?: boolean;
}

const toasts = signal<Toast[]>([]);

function dismiss(gone: Toast) {
  toasts.value = toasts.value.filter((t) => t !== gone);
}

function show(next: Toast, milliseconds: number) {
  toasts.value = [...toasts.value.filter((t) => t.text !== next.text).slice(-3), next];
  setTimeout(() => dismiss(next), milliseconds);
}

/** Says briefly that something was done. */
export const toast = (text: string) => show({ text }, 4000);

/** Shows an error's message and hint. */
export function toastFault(error: unknown) {
  const fault = asFault(error);
  show({ text: sentence(fault.message), hint: fault.hint, failed: true }, 15000);
}

/** The corner that holds the toasts, under its children. */
export function Toasts({ children }: { children?: ComponentChildren }) {
  return (
    <div class="corner">
      {children}
      <div class="stack tight" aria-live="polite">
        {toasts.value.map((t) => (
          <div key={t.text} class="toast" data-tone={t.failed ? "bad" : "good"}>
            <Icon name={t.failed ? "alert" : "check"} />
            <div class="grow">
              <p class="written">{t.text}</p>
              {t.hint && <Prose text={t.hint} />}
            </div>
            <button type="button" aria-label="Dismiss" onClick={() => dismiss(t)}>
              <Icon name="close" />
            </button>
          </div>
        ))}
      </div>
    </div>
  );
}
