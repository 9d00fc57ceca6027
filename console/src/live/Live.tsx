import type { ComponentChildren } from "preact";
import { common } from "../i18n/common";
import { setQuery, route } from "../app/route";
import { Loading } from "../ui";
import { queues, site } from "./floor";

/** Holds what comes from the stream: it waits for the first snapshot, and greys when the stream is stale. */
export function Live({ children }: { children: ComponentChildren }) {
  return site.value ? <div class="live stack">{children}</div> : <Loading />;
}

/** The queue that the address narrows the page to, if it exists. */
export function chosenQueue(): string | undefined {
  const name = route.value.query.queue;
  return name && queues.value.has(name) ? name : undefined;
}

export function QueueFilter() {
  return (
    <select aria-label={common.queue} value={chosenQueue() ?? ""} onChange={(e) => setQuery({ queue: e.currentTarget.value })}>
      <option value="">{common.allQueues}</option>
      <Options of={queues.value.keys()} />
    </select>
  );
}

/** Options that show their own values. */
export function Options({ of }: { of: Iterable<string> }) {
  return (
    <>
      {[...of].map((name) => (
        <option key={name} value={name}>
          {name}
        </option>
      ))}
    </>
  );
}
