import { CircleAlert } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { describe } from "../api/problem";
import { common } from "../i18n/common";
import { Button } from "./controls";
import { Empty } from "./layout";

export interface Load<T> {
  /** The latest answer. It stays while the next one loads. */
  data?: T;
  error?: unknown;
  loading: boolean;
  reload: () => void;
}

/** Runs `load` now and whenever `inputs` change, and again `every` so many milliseconds after each answer. An overtaken answer is dropped. */
export function useLoad<T>(load: (signal: AbortSignal) => Promise<T>, inputs: unknown[], every?: number): Load<T> {
  const [state, setState] = useState<Omit<Load<T>, "reload">>({ loading: true });
  const [round, setRound] = useState(0);
  useEffect(() => {
    const run = new AbortController();
    setState((last) => ({ ...last, error: every ? last.error : undefined, loading: true }));
    load(run.signal).then(
      (data) => run.signal.aborted || setState({ data, loading: false }),
      (error: unknown) => run.signal.aborted || setState({ error, loading: false }),
    );
    return () => run.abort();
    // oxlint-disable-next-line react/exhaustive-deps -- The caller lists what load depends on.
  }, [...inputs, round]);
  useEffect(() => {
    const timer = every && !state.loading ? setTimeout(() => setRound((n) => n + 1), every) : undefined;
    return () => clearTimeout(timer);
  }, [state, every]);
  return { ...state, reload: () => setRound((n) => n + 1) };
}

/** Shows a load's progress or its failure, and then what it brought. */
export function Loaded<T>({ of, children }: { of: Load<T>; children: (data: T) => ComponentChildren }) {
  if (of.error) {
    return (
      <div role="alert">
        <Empty icon={CircleAlert} title={common.failed} actions={<Button onClick={of.reload}>{common.retry}</Button>}>
          {describe(of.error)}
        </Empty>
      </div>
    );
  }
  return of.data === undefined ? <Loading /> : <>{children(of.data)}</>;
}

export function Loading() {
  return (
    <output class="loading">
      <span class="spinner" />
      {common.loading}
    </output>
  );
}
