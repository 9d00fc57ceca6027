// A period that ends now, kept in the address.
import { route, setQuery } from "../app/route";
import { chosenQueue, QueueFilter } from "../live/Live";
import { Segmented } from "../ui";
import { t } from "./strings";

/** Each has its charts' step in minutes, and the milliseconds between readings. */
const windows = {
  "15m": { step: 1, every: 2000 },
  "1h": { step: 5, every: 3000 },
  "24h": { step: 60, every: 15_000 },
  "7d": { step: 60, every: 60_000 },
} as const;

type Name = keyof typeof windows;
const names = Object.keys(windows) as Name[];

export type Recent = ReturnType<typeof recent>;

/** The period and the queue that the address names. */
export function recent(usual: Name) {
  const last = names.find((n) => n === route.value.query.window) ?? usual;
  const queue = chosenQueue();
  return { ...windows[last], query: { last, queue }, inputs: [last, queue] };
}

export function RecentFields({ of }: { of: Recent }) {
  return (
    <>
      <Segmented
        label={t.window}
        value={of.query.last}
        options={names.map((value) => ({ value, label: t[value] }))}
        onChange={(window) => setQuery({ window })}
      />
      <QueueFilter />
    </>
  );
}
