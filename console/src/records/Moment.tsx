import { date, timeWithSeconds } from "../i18n/format";

/** A date and a time in a list, where the time is what differs from row to row. */
export function Moment({ at }: { at: string }) {
  return (
    <time dateTime={at}>
      <span class="nowrap muted">{date(at)}</span> {timeWithSeconds(at)}
    </time>
  );
}
