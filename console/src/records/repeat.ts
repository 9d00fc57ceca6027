import { useEffect } from "preact/hooks";
import type { Load } from "../ui";

/** Loads again a while after each answer, for what the stream does not carry. */
export function useRepeat({ loading, reload }: Load<unknown>, pause: number, wanted = true) {
  useEffect(() => {
    const timer = wanted && !loading ? setInterval(() => document.hidden || reload(), pause) : undefined;
    return () => clearInterval(timer);
    // oxlint-disable-next-line react/exhaustive-deps -- Every render's reload does the same.
  }, [loading, pause, wanted]);
}
