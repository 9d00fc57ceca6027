import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { act, Button, type Load, Loaded, useLoad } from "../ui";
import { t } from "./strings";

interface List<T> {
  items: T[];
  next_cursor: string;
}

export interface Pages<T> extends Load<List<T>> {
  more: () => Promise<void>;
}

/** Loads a list's first page, as useLoad does, and further ones on demand. */
export function usePages<T>(
  load: (cursor: string | undefined, signal?: AbortSignal) => Promise<List<T>>,
  inputs: unknown[],
): Pages<T> {
  const first = useLoad((signal) => load(undefined, signal), inputs);
  // The longer list holds only for as long as the first page that it grew from.
  const [grown, setGrown] = useState<{ from?: List<T>; list?: List<T> }>({});
  const data = grown.from === first.data ? grown.list : first.data;
  async function more() {
    if (!data || first.loading) return;
    const next = await load(data.next_cursor);
    setGrown({ from: first.data, list: { items: [...data.items, ...next.items], next_cursor: next.next_cursor } });
  }
  return { ...first, data, more };
}

/** Shows what has been loaded of a list, and a button for more. */
export function Paged<T>({ of, children }: { of: Pages<T>; children: (items: T[]) => ComponentChildren }) {
  return (
    <Loaded of={of}>
      {(list) => (
        <div class="results" aria-busy={of.loading}>
          {children(list.items)}
          {list.next_cursor && (
            <div class="more">
              <Button onClick={() => act(of.more)}>{t.more}</Button>
            </div>
          )}
        </div>
      )}
    </Loaded>
  );
}

/** Every page of a list that is short enough to hold. */
export async function everything<T>(load: (query: { cursor?: string; limit: number }) => Promise<List<T>>): Promise<T[]> {
  let [all, cursor]: [T[], string | undefined] = [[], undefined];
  do {
    // oxlint-disable-next-line no-await-in-loop -- Each page names the next.
    const page = await load({ cursor, limit: 10000 });
    [all, cursor] = [all.concat(page.items), page.next_cursor];
  } while (cursor);
  return all;
}
