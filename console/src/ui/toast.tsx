import { signal } from "@preact/signals";
import { X } from "lucide-preact";
import { describe } from "../api/problem";
import { common } from "../i18n/common";
import { Button } from "./controls";
import { Notice } from "./layout";

const shown = signal<{ text: string; tone: "good" | "bad" } | null>(null);
let timer = 0;

/** Tells the user how an action went. Good news leaves by itself. */
export function toast(text: string, tone: "good" | "bad" = "good") {
  shown.value = { text, tone };
  clearTimeout(timer);
  if (tone === "good") timer = setTimeout(() => (shown.value = null), 5000);
}

/** Runs an action that has no form of its own, and reports its failure, or `done`. */
export function act(action: () => Promise<unknown>, done?: string): void {
  action().then(
    () => done && toast(done),
    (error: unknown) => toast(describe(error), "bad"),
  );
}

export function Toast() {
  return (
    <div class="toast" aria-live="polite">
      {shown.value && (
        <Notice
          tone={shown.value.tone}
          actions={<Button kind="quiet" compact icon={X} label={common.close} onClick={() => (shown.value = null)} />}
        >
          {shown.value.text}
        </Notice>
      )}
    </div>
  );
}
