import { t as words } from "../../chat/strings";
import { common } from "../../i18n/common";
import { clock, number, percent } from "../../i18n/format";
import { type Alert, alerts, hasChats, queues, totals } from "../../live/floor";
import { chosenQueue } from "../../live/Live";
import { standingOf, team } from "../../live/team";
import { Since, Stat } from "../../ui";
import { OfChats } from "./OfChats";
import { t } from "./strings";

/** The figures of the chosen queue, or of them all. */
export function Headline() {
  const chosen = chosenQueue();
  const shown = [...queues.value.values()].filter((q) => !chosen || q.name === chosen);
  const { today: day, chats_today: chats } = (chosen ? shown[0] : totals.value) ?? {};
  const sum = (figure: "waiting" | "talking" | "chats_waiting" | "chats_open") =>
    shown.reduce((total, q) => total + q[figure], 0);
  const [oldest] = shown
    .flatMap((q) => (q.oldest_joined_at ? { queue: q.name, at: Date.parse(q.oldest_joined_at) } : []))
    .sort((a, b) => a.at - b.at);
  const raised = (kind: Alert["kind"]) => [...alerts.value.values()].some((a) => a.kind === kind && a.queue === chosen);
  const targets = [...new Set(shown.map((q) => q.service_target_seconds))];
  const standings = team().map(standingOf);
  const atWork = standings.filter((s) => s !== "offline" && s !== "absent").length;
  const note = (text: (n: number) => string, n?: number) => (n === undefined ? t.noFigures : text(n));
  const withChats = (calls: string, figure: string) => (
    <>
      {calls}
      {chats && <OfChats>{t.ofChats(figure)}</OfChats>}
    </>
  );
  return (
    <section class="stats headline" aria-label={t.headline}>
      <Stat label={common.waiting} note={t.talking(sum("talking") - sum("chats_open"))} alarm={raised("waiting")}>
        {number(sum("waiting"))}
      </Stat>
      <Stat label={common.longestWait} note={oldest ? t.inQueue(oldest.queue) : t.nobodyWaits} alarm={raised("longest_wait")}>
        <Since at={oldest?.at} />
      </Stat>
      <Stat
        label={common.serviceLevel}
        note={withChats(targets.length === 1 ? note(t.within, targets[0]) : t.withinTargets, percent(chats?.service_level))}
        alarm={raised("service_level")}
      >
        {percent(day?.service_level)}
      </Stat>
      <Stat
        label={common.abandonment}
        note={withChats(note(t.abandoned, day?.abandoned), percent(chats?.abandonment))}
        alarm={raised("abandonment")}
      >
        {percent(day?.abandonment)}
      </Stat>
      <Stat label={common.speedOfAnswer} note={withChats(note(t.answered, day?.answered), clock(chats?.answer_seconds))}>
        {clock(day?.answer_seconds)}
      </Stat>
      {hasChats() && (
        <Stat
          label={words.chats}
          note={
            <>
              {t.chatsWaiting(sum("chats_waiting"))}
              {chats && <OfChats>{t.chatsAnswered(chats.answered)}</OfChats>}
            </>
          }
        >
          {number(sum("chats_open"))}
        </Stat>
      )}
      <Stat label={t.free} note={t.signedIn(atWork)}>
        {number(standings.filter((s) => s === "idle").length)}
      </Stat>
    </section>
  );
}
