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

/** Loads a list's first page, as useLoad does, and further ones on demand. A longer list stands still, so that its reader keeps their place. */
export function usePages<T>(
  load: (cursor: string | undefined, signal?: AbortSignal) => Promise<List<T>>,
  inputs: unknown[],
  every?: number,
): Pages<T> {
  const [round, setRound] = useState(0);
  // An answer, and the longer list that grew from it, belong to the search that they were asked for.
  const search = JSON.stringify([inputs, round]);
  const [grown, setGrown] = useState<List<T> & { search: string }>();
  const longer = grown?.search === search ? grown : undefined;
  if (grown && !longer) setGrown(undefined);
  const first = useLoad(async (signal) => ({ ...(await load(undefined, signal)), search }), [search], longer ? undefined : every);
  const data = longer ?? first.data;
  async function more() {
    if (data?.search !== search) return;
    const next = await load(data.next_cursor);
    setGrown({ search, items: [...data.items, ...next.items], next_cursor: next.next_cursor });
  }
  return { ...first, data, loading: data?.search !== search, more, reload: () => setRound(round + 1) };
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
