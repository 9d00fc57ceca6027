import { CircleCheck, Lock, TriangleAlert } from "lucide-preact";
import { clock, number, time, wholePercent } from "../../i18n/format";
import { type Alert, alerts, queues } from "../../live/floor";
import { chosenQueue } from "../../live/Live";
import { t } from "./strings";
import { onWall, turning } from "./wall";

// An alert gives its limit and not the figure, so that a screen reader says it once.
const wording: Record<Alert["kind"], (limit: number) => string> = {
  waiting: (limit) => t.manyWaiting(number(limit)),
  longest_wait: (limit) => t.longWait(clock(limit)),
  service_level: (limit) => t.lowLevel(wholePercent(limit / 100)),
  abandonment: (limit) => t.highAbandonment(wholePercent(limit / 100)),
  overloaded: (limit) => t.overloaded(clock(limit)),
  unstaffed: () => t.unstaffed,
};

/** It keeps its place when there are none, so that the board does not jump. */
export function Alerts() {
  const chosen = chosenQueue();
  const all = [
    ...[...alerts.value.values()].map((a) => ({ ...a, tone: "bad", Icon: TriangleAlert, text: wording[a.kind](a.threshold) })),
    ...[...queues.value.values()].flatMap(({ name, closure: c }) =>
      c
        ? { id: name, queue: name, since: c.since, tone: "warn", Icon: Lock, text: c.note ? t.closedWith(c.note) : t.closed }
        : [],
    ),
  ].filter((a) => !chosen || a.queue === chosen);
  const { shown, place } = onWall() ? turning(all, 3) : { shown: all };
  return (
    <section class="alerts" aria-label={t.alerts} aria-live="polite">
      {shown.map(({ id, queue, since, tone, Icon, text }) => (
        <p key={id} class={`tone-${tone}`} title={text}>
          <Icon />
          <span class="clip">
            <strong>{queue}</strong> {text}
          </span>
          <time>{time(since)}</time>
        </p>
      ))}
      {place && <span class="muted nowrap">{place}</span>}
      {all.length === 0 && (
        <p class="calm tone-good">
          <CircleCheck />
          {t.noAlerts}
        </p>
      )}
    </section>
  );
}
