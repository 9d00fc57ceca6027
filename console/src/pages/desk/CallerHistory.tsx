import { History, UserRoundPlus } from "lucide-preact";
import { api, ok, type Schema } from "../../api/client";
import { me, supervises } from "../../api/identity";
import { href } from "../../app/route";
import { common } from "../../i18n/common";
import { clock, date, time } from "../../i18n/format";
import { callerOf, Outcome } from "../../records/contact";
import { directions } from "../../records/strings";
import { Button, Card, Empty, Loading, useLoad } from "../../ui";
import { t } from "./strings";

const shown = 8;

/** The other contacts of whoever is on the contact with this key. The API keeps them back while a call out is `unanswered`. */
export function CallerHistory({ of, unanswered }: { of: string; unanswered: boolean }) {
  return (
    <Card flush title={t.earlier}>
      {unanswered ? (
        <Empty icon={History} title={t.unanswered}>
          {t.unansweredHelp}
        </Empty>
      ) : /\d{3}/.test(callerOf(of)) ? (
        <Earlier key={of} of={of} />
      ) : of ? (
        <Empty icon={History} title={common.unknownCaller}>
          {t.withheldHelp}
        </Empty>
      ) : (
        <Empty icon={History} title={t.noCaller}>
          {t.noCallerHelp}
        </Empty>
      )}
    </Card>
  );
}

function Earlier({ of }: { of: string }) {
  const number = callerOf(of);
  const load = useLoad(
    (signal) => ok(api.GET("/v1/history/contacts", { params: { query: { number, limit: shown + 1 } }, signal })),
    [],
  );
  if (load.error)
    return (
      <Empty icon={History} title={t.noHistory} actions={<Button onClick={load.reload}>{common.retry}</Button>}>
        {t.noHistoryHelp}
      </Empty>
    );
  if (!load.data) return <Loading />;
  // A callback has the key of the call that asked for it. A supervisor's search also finds longer numbers that end alike.
  const others = load.data.items
    .filter((c) => c.outcome && (c.key !== of || c.outcome === "callback"))
    .filter((c) => me.value?.role === "agent" || c.caller === number)
    .slice(0, shown);
  if (others.length === 0)
    return (
      <Empty icon={UserRoundPlus} title={t.firstTime}>
        {t.firstTimeHelp}
      </Empty>
    );
  return (
    <ol class="earlier">
      {others.map((c) => (
        <Entry key={c.key} contact={c} />
      ))}
    </ol>
  );
}

function Entry({ contact: c }: { contact: Schema<"PastContact"> }) {
  const when = `${date(c.arrived_at)} ${time(c.arrived_at)}`;
  const codes = new Set(c.visits.flatMap((v) => v.rounds.flatMap((r) => r.code || [])));
  const length =
    c.talk_seconds > 0 ? t.talked(clock(c.talk_seconds)) : c.direction === "inbound" && t.waitedFor(clock(c.wait_seconds));
  return (
    <li>
      <div class="row">
        <strong>{supervises(me.value) ? <a href={href("history", c.key)}>{when}</a> : when}</strong>
        <Outcome of={c.outcome} />
      </div>
      <p class="muted small">
        {[c.direction !== "inbound" && directions[c.direction], c.queue, c.agent, length, ...codes].filter(Boolean).join(" · ")}
      </p>
    </li>
  );
}
