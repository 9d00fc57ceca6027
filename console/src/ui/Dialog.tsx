import { signal } from "@preact/signals";
import { X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { describe } from "../api/problem";
import { common } from "../i18n/common";
import { Button } from "./controls";
import { Notice } from "./layout";
import { toast } from "./toast";

interface DialogProps {
  title: string;
  wide?: boolean;
  onClose: () => void;
  children?: ComponentChildren;
}

/** A modal dialog, open for as long as it is rendered. The browser keeps the focus in it, and gives it back. */
function Frame({ title, wide, onClose, children }: DialogProps) {
  const ref = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    return () => dialog?.close();
  }, []);
  // The close button is last, so that the first field takes the focus.
  return (
    <dialog ref={ref} class={wide ? "dialog wide" : "dialog"} aria-labelledby={id} onCancel={onClose}>
      <h2 id={id}>{title}</h2>
      {children}
      <Button kind="quiet" compact icon={X} label={common.close} onClick={onClose} />
    </dialog>
  );
}

export function Dialog({ children, ...frame }: DialogProps) {
  return (
    <Frame {...frame}>
      <div class="dialog-body stack">{children}</div>
    </Frame>
  );
}

/** Runs a form's action once at a time, and keeps its failure. */
export function useSubmit(action: (form: FormData) => Promise<unknown>) {
  const [state, setState] = useState<{ busy?: boolean; error?: unknown }>({});
  const onSubmit = (event: SubmitEvent & { currentTarget: HTMLFormElement }) => {
    event.preventDefault();
    if (state.busy) return;
    setState({ busy: true });
    action(new FormData(event.currentTarget)).then(
      () => setState({}),
      (error: unknown) => setState({ error }),
    );
  };
  return { onSubmit, busy: state.busy, failure: state.error ? <Notice tone="bad">{describe(state.error)}</Notice> : null };
}

interface FormDialogProps extends DialogProps {
  /** The main button's text. */
  submit?: string;
  danger?: boolean;
  /** If it throws, the dialog shows why and keeps what was typed. Otherwise it closes, unless this gives false. */
  onSubmit: (form: FormData) => Promise<unknown>;
  /** A toast for success. */
  done?: string;
  /** More for the footer, at its start. */
  extra?: ComponentChildren;
  /** Shown above the buttons, where it cannot be scrolled away. */
  notice?: ComponentChildren;
}

export function FormDialog({ submit = common.save, danger, onSubmit, done, extra, notice, children, ...frame }: FormDialogProps) {
  const form = useSubmit(async (data) => {
    if ((await onSubmit(data)) === false) return;
    frame.onClose();
    if (done) toast(done);
  });
  return (
    <Frame {...frame}>
      <form onSubmit={form.onSubmit}>
        <div class="dialog-body stack">{children}</div>
        <footer>
          {form.failure ?? notice}
          {extra && <div class="dialog-extra row">{extra}</div>}
          <Button onClick={frame.onClose}>{common.cancel}</Button>
          <Button type="submit" kind={danger ? "danger" : "primary"} aria-disabled={form.busy}>
            {submit}
          </Button>
        </footer>
      </form>
    </Frame>
  );
}

type Question = Pick<FormDialogProps, "title" | "submit" | "danger" | "done"> & { text: string; action: () => Promise<unknown> };
const question = signal<Question | null>(null);

/** Asks before an action that cannot be undone, and then runs it. */
export function confirm(q: Question) {
  question.value = q;
}

export function Confirmation() {
  useLayoutEffect(() => () => void (question.value = null), []); // It is not for whoever signs in next.
  const q = question.value;
  return (
    q && (
      <FormDialog danger {...q} onSubmit={q.action} onClose={() => (question.value = null)}>
        <p>{q.text}</p>
      </FormDialog>
    )
  );
}
