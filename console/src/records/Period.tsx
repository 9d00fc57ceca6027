// A range of the site's days, kept in the address. A preset stays a name there, so a bookmark of "yesterday" moves on.
import { computed } from "@preact/signals";
import { route, setQuery } from "../app/route";
import { day } from "../i18n/format";
import { now } from "../live/clock";
import { Field } from "../ui";
import { t } from "./strings";

/** The first and the last day. */
export interface Period {
  from?: string;
  to?: string;
}

const today = computed(() => day(now.value));

/** Date arithmetic is done in UTC, where every day has 24 hours. */
const daysBefore = (date: string, days: number) => new Date(Date.parse(date) - days * 86400_000).toISOString().slice(0, 10);
const monthStart = (date: string) => `${date.slice(0, 8)}01`;

const presets = {
  any: () => ({}),
  today: (to) => ({ from: to, to }),
  yesterday: (date) => ({ from: daysBefore(date, 1), to: daysBefore(date, 1) }),
  week: (to) => ({ from: daysBefore(to, 6), to }),
  month: (to) => ({ from: monthStart(to), to }),
  lastMonth: (date) => ({ from: monthStart(daysBefore(monthStart(date), 1)), to: daysBefore(monthStart(date), 1) }),
} satisfies Record<string, (today: string) => Period>;

type Preset = keyof typeof presets;
const names = Object.keys(presets) as Preset[];

function choice(usual: Preset): Preset | "custom" {
  const { period, from, to } = route.value.query;
  return from || to ? "custom" : (names.find((name) => name === period) ?? usual);
}

/** The period that the address names, or else the usual one. */
export function period(usual: Preset): Period {
  const name = choice(usual);
  return name === "custom" ? { from: route.value.query.from, to: route.value.query.to } : presets[name](today.value);
}

export function PeriodFields({ usual }: { usual: Preset }) {
  const name = choice(usual);
  const { from = today.value, to = today.value } = period(usual);
  const choose = (next: string) =>
    setQuery(next === "custom" ? { period: "", from, to } : { period: next === usual ? "" : next, from: "", to: "" });
  // A year that is being typed passes through 0002, 0020 and 0202.
  const typed = (box: HTMLInputElement, change: (date: string) => Period) =>
    box.value >= "2000" && setQuery({ ...change(box.value) });
  return (
    <>
      <Field label={t.period}>
        <select value={name} onChange={(e) => choose(e.currentTarget.value)}>
          {[...names.filter((n) => n !== "any" || usual === "any"), "custom" as const].map((n) => (
            <option key={n} value={n}>
              {t[n]}
            </option>
          ))}
        </select>
      </Field>
      {name === "custom" && (
        <>
          <Field label={t.from}>
            <input
              type="date"
              min="2000-01-01"
              max="9999-12-31"
              defaultValue={from}
              onChange={(e) => typed(e.currentTarget, (date) => ({ from: date }))}
            />
          </Field>
          <Field label={t.to}>
            <input
              type="date"
              min="2000-01-01"
              max="9999-12-31"
              defaultValue={to}
              onChange={(e) => typed(e.currentTarget, (date) => ({ to: date }))}
            />
          </Field>
        </>
      )}
    </>
  );
}
