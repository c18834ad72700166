import "./dialog.css";
import { signal } from "@preact/signals";
import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { asFault, type Fault } from "../api/fault";
import { Button, IconButton, type Kind } from "./button";
import { Problem } from "./notice";

const shown = signal<VNode>();

/** Shows a Dialog or a FormDialog, in place of any other. */
export function openDialog(dialog: VNode) {
  shown.value = dialog;
}

export function closeDialog() {
  shown.value = undefined;
}

export const Dialogs = () => shown.value ?? null;

interface DialogProps {
  title: string;
  wide?: boolean;
  /** Buttons beside the title. */
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

export function Dialog({ title, wide, actions, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    element?.querySelector<HTMLElement>("form :is(input, select, textarea, button)")?.focus();
    // Closing gives the focus back to what opened it.
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} class="dialog" data-wide={wide} aria-labelledby={heading} onCancel={closeDialog}>
      <header class="row">
        <h2 id={heading} class="grow written">
          {title}
        </h2>
        {actions}
        <IconButton icon="close" label="Close" onClick={closeDialog} />
      </header>
      {children}
    </dialog>
  );
}

interface FormProps extends DialogProps {
  /** The label of the button that submits. */
  submit: string;
  kind?: Kind;
  /** Gets each named control's value. If it fails, the dialog stays, with what was typed, and shows why. */
  onSubmit(value: (name: string) => string): Promise<unknown>;
}

export function FormDialog({ submit, kind = "primary", onSubmit, children, ...rest }: FormProps) {
  const [busy, setBusy] = useState(false);
  const [fault, setFault] = useState<Fault>();
  async function send(form: HTMLFormElement) {
    const [mine, data] = [shown.peek(), new FormData(form)];
    setBusy(true);
    try {
      await onSubmit((name) => String(data.get(name) ?? ""));
      if (shown.peek() === mine) closeDialog();
    } catch (error) {
      setFault(asFault(error));
    }
    setBusy(false);
  }
  return (
    <Dialog {...rest}>
      <form
        class="stack"
        autocomplete="off"
        onSubmit={(event) => {
          event.preventDefault();
          void send(event.currentTarget);
        }}
      >
        {children}
        {fault && <Problem fault={fault} />}
        <footer class="row">
          <Button onClick={closeDialog}>Cancel</Button>
          <Button type="submit" kind={kind} busy={busy}>
            {submit}
          </Button>
        </footer>
      </form>
    </Dialog>
  );
}

/** Asks before something that cannot be undone. */
export function confirmDanger(title: string, text: string, submit: string, act: () => Promise<unknown>) {
  openDialog(
    <FormDialog key={title} title={title} submit={submit} kind="danger" onSubmit={act}>
      <p class="muted written">{text}</p>
    </FormDialog>,
  );
}
