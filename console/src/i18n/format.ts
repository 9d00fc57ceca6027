// Numbers and times, in the user's language and the site's time zone.
import { computed, signal } from "@preact/signals";
import { language } from "../app/preferences";

/** What stands for a figure that has no value. */
export const blank = "–";

export const timeZone = signal("UTC");

// An English browser keeps its own region's order of day and month.
const locale = computed(() =>
  language.value === "zh" ? "zh-CN" : /^en-[A-Z]{2}$/.test(navigator.language) ? navigator.language : "en-GB",
);

function numbers(options: Intl.NumberFormatOptions) {
  const format = computed(() => new Intl.NumberFormat(locale.value, options));
  return (value: number | null | undefined) => (value == null ? blank : format.value.format(value));
}

function times(options: Intl.DateTimeFormatOptions, fixedLocale?: string) {
  const format = computed(
    () => new Intl.DateTimeFormat(fixedLocale ?? locale.value, { ...options, hourCycle: "h23", timeZone: timeZone.value }),
  );
  return (at: string | number | Date | null | undefined) => (at ? format.value.format(new Date(at)) : blank);
}

export const number = numbers({ maximumFractionDigits: 1 });
export const whole = numbers({ maximumFractionDigits: 0 });
export const signed = numbers({ minimumFractionDigits: 2, maximumFractionDigits: 2, signDisplay: "exceptZero" });
/** Takes a fraction. */
export const percent = numbers({ style: "percent", maximumFractionDigits: 1, minimumFractionDigits: 1 });
export const wholePercent = numbers({ style: "percent" });

export const time = times({ hour: "2-digit", minute: "2-digit" });
export const timeWithSeconds = times({ timeStyle: "medium" });
export const date = times({ dateStyle: "medium" });
export const dateTime = times({ dateStyle: "medium", timeStyle: "medium" });
/** The site's date, as 2026-04-03, which is how Sweden writes it. */
export const day = times({ dateStyle: "short" }, "sv-SE");

const collator = new Intl.Collator(undefined, { numeric: true });
/** Orders names as people do: agent-9 before agent-10. */
export const byName = (a: string, b: string) => collator.compare(a, b);

/** A length of time, as 0:07, 12:30 or 1:02:03. */
export function clock(seconds: number | null | undefined): string {
  if (seconds == null) return blank;
  const all = Math.max(0, Math.floor(seconds));
  const [h, m, s] = [Math.floor(all / 3600), Math.floor(all / 60) % 60, all % 60];
  const two = (n: number) => String(n).padStart(2, "0");
  return h > 0 ? `${h}:${two(m)}:${two(s)}` : `${m}:${two(s)}`;
}
