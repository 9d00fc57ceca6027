import { History, MessagesSquare, Phone, UserRoundPlus } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, ok, type Schema } from "../../api/client";
import { me, supervises } from "../../api/identity";
import { href } from "../../app/route";
import { t as words } from "../../chat/strings";
import { Transcript } from "../../chat/Transcript";
import { common } from "../../i18n/common";
import { clock, date, time } from "../../i18n/format";
import { anonymous, callerOf, Outcome } from "../../records/contact";
import { directions } from "../../records/strings";
import { Button, Card, Dialog, Empty, Loaded, Loading, useLoad } from "../../ui";
import type { Subject } from "./Customer";
import { t as side } from "./sideStrings";
import { t } from "./strings";

const shown = 8;

/** The customer's other calls and chats. */
export function CallerHistory({ of: { key: of, chat, unanswered } }: { of: Subject }) {
  if (chat) {
    return (
      <Card flush title={side.customerHistory}>
        {callerOf(of) === anonymous ? <p class="quiet-line">{side.anonymous}</p> : <Earlier chat of={of} />}
      </Card>
    );
  }
  return (
    <Card flush title={t.earlier}>
      {unanswered ? (
        <Empty icon={History} title={t.unanswered}>
          {t.unansweredHelp}
        </Empty>
      ) : /\d{3}/.test(callerOf(of)) ? (
        <Earlier of={of} />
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

function Earlier({ of, chat }: { of: string; chat?: boolean }) {
  const customer = callerOf(of);
  const load = useLoad(
    (signal) => ok(api.GET("/v1/history/contacts", { params: { query: { customer, limit: shown + 1 } }, signal })),
    [],
  );
  if (load.error)
    return (
      <Empty icon={History} title={t.noHistory} actions={<Button onClick={load.reload}>{common.retry}</Button>}>
        {t.noHistoryHelp}
      </Empty>
    );
  if (!load.data) return <Loading />;
  // A callback has the key of the call that asked for it.
  const others = load.data.items.filter((c) => c.outcome && (c.key !== of || c.outcome === "callback")).slice(0, shown);
  if (others.length === 0 && chat) return <p class="quiet-line">{side.firstChat}</p>;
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
  const [reading, setReading] = useState(false);
  const chat = c.medium === "chat";
  const codes = new Set(c.visits.flatMap((v) => v.rounds.flatMap((r) => r.code || [])));
  const length =
    c.talk_seconds > 0
      ? (chat ? side.lasted : t.talked)(clock(c.talk_seconds))
      : c.direction === "inbound" && t.waitedFor(clock(c.wait_seconds));
  return (
    <li>
      <div class="row">
        <strong class="with-icon">
          {chat ? <MessagesSquare aria-label={words.chat} /> : <Phone aria-label={t.call} />}
          {supervises(me.value) ? <a href={href("history", c.key)}>{when}</a> : when}
        </strong>
        <Outcome of={c.outcome} />
      </div>
      <p class="muted small">
        {[c.direction !== "inbound" && directions[c.direction], c.queue, c.agent, length, ...codes].filter(Boolean).join(" · ")}{" "}
        {chat && (
          <button type="button" class="as-link" aria-label={side.readOf(when)} onClick={() => setReading(true)}>
            {side.read}
          </button>
        )}
      </p>
      {reading && <PastChat of={c.key} title={`${words.chat} · ${when}`} onClose={() => setReading(false)} />}
    </li>
  );
}

function PastChat({ of, title, onClose }: { of: string; title: string; onClose: () => void }) {
  const load = useLoad((signal) => ok(api.GET("/v1/history/contacts/{key}", { params: { path: { key: of } }, signal })), []);
  return (
    <Dialog wide title={title} onClose={onClose}>
      <Loaded of={load}>{(past) => <Transcript of={past.messages ?? []} />}</Loaded>
    </Dialog>
  );
}
