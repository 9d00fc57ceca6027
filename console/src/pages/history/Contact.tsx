import { ArrowLeft, Eraser, RefreshCw, SearchX } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, ok, type Schema } from "../../api/client";
import { isAdmin, me, supervises } from "../../api/identity";
import { Problem } from "../../api/problem";
import { go, href, route } from "../../app/route";
import { Help } from "../../assist/Help";
import { assist } from "../../assist/status";
import { t as words } from "../../chat/strings";
import { Rating, Transcript } from "../../chat/Transcript";
import { common, states } from "../../i18n/common";
import { blank, clock, dateTime } from "../../i18n/format";
import { named } from "../../i18n/strings";
import { anonymous, nameOf, numberOf, Outcome } from "../../records/contact";
import { directions, t as shared } from "../../records/strings";
import { Button, Card, type Column, Empty, Facts, Loaded, Page, Table, useLoad } from "../../ui";
import { Erase } from "./Erase";
import { Recordings } from "./Recordings";
import { parts, results, t } from "./strings";
import { Timeline } from "./Timeline";

type Contact = Schema<"PastContact">;

/** One contact. The address keeps the search that led to it. */
export function ContactPage({ id }: { id: string }) {
  const load = useLoad((signal) => ok(api.GET("/v1/history/contacts/{key}", { params: { path: { key: id } }, signal })), [id]);
  const [erasing, setErasing] = useState(false);
  const c = load.data;
  const known = c && !c.erased && (c.medium === "chat" ? c.caller !== anonymous : /\d/.test(c.caller));
  const actions = (
    <>
      <a class="button" href={href("history", "", route.value.query)}>
        <ArrowLeft />
        {t.back}
      </a>
      {known && (
        <a class="button" href={href("history", "", { number: c.caller })}>
          {t.allFromNumber}
        </a>
      )}
      {known && isAdmin(me.value) && (
        <Button icon={Eraser} onClick={() => setErasing(true)}>
          {t.eraseThis}
        </Button>
      )}
      <Button icon={RefreshCw} label={shared.refresh} onClick={load.reload} />
    </>
  );
  return (
    <Page title={c ? numberOf(c) : t.title} about={c && <span class="breaks">{nameOf(c)}</span>} actions={actions}>
      {load.error instanceof Problem && load.error.status === 404 ? (
        <Card>
          <Empty icon={SearchX} title={t.missing}>
            {t.missingHelp}
          </Empty>
        </Card>
      ) : (
        <Loaded of={load}>{(contact) => <Details contact={contact} />}</Loaded>
      )}
      {erasing && <Erase number={c?.caller ?? ""} onClose={() => setErasing(false)} onErased={() => go("history")} />}
    </Page>
  );
}

const distinct = (texts: string[]) => [...new Set(texts)].filter(Boolean).join(", ");

function Details({ contact: c }: { contact: Contact }) {
  const rounds = c.visits.flatMap((v) => v.rounds.map((r) => ({ ...r, queue: v.queue, visit: v.visit })));
  const chat = c.medium === "chat";
  const length = (seconds: number) => (seconds ? clock(seconds) : blank);
  const columns: Column<(typeof rounds)[number]>[] = [
    {
      title: common.agent,
      cell: (r) => (
        <>
          {r.agent}
          <span class="aside">{[r.queue, named(parts, r.role)].filter(Boolean).join(" · ")}</span>
        </>
      ),
    },
    { title: t.result, cell: (r) => (r.result ? named(results, r.result) : states.ringing) },
    { title: t.talk, cell: (r) => length(r.talk_seconds), numeric: true },
    { title: t.hold, cell: (r) => length(r.hold_seconds), numeric: true, minor: true },
    { title: states.wrap_up, cell: (r) => length(r.wrap_up_seconds), numeric: true, minor: true },
  ];
  return (
    <div class="contact-page">
      <div class="stack">
        <Card title={t.summary} actions={<Outcome of={c.outcome} />}>
          <Facts
            items={[
              [t.arrived, dateTime(c.arrived_at)],
              chat ? [words.chat, c.gateway || t.byREST] : [t.direction, directions[c.direction]],
              [t.dialled, c.direction === "inbound" && c.dialled],
              [common.queue, c.visits.flatMap((v) => v.queue || []).join(" → ")],
              [common.agent, c.agent],
              [t.wait, c.outcome && c.direction !== "outbound" && clock(c.wait_seconds)],
              [chat ? t.length : t.talkAndHold, c.talk_seconds > 0 && clock(c.talk_seconds)],
              [t.class, distinct(c.visits.map((v) => v.class))],
              [t.code, distinct(rounds.map((r) => r.code))],
              [words.rating, c.rating ? <Rating of={c.rating} /> : null],
            ]}
          />
          {c.comment && <blockquote class="prose">{c.comment}</blockquote>}
          <p class="hint">
            {t.key} <code>{c.key}</code>
          </p>
        </Card>
        {supervises(me.value) && !chat && <Recordings contact={c} />}
        {supervises(me.value) && chat && !c.erased && (
          <Card flush title={words.transcript}>
            <Transcript of={c.messages ?? []} />
          </Card>
        )}
        {assist.value && supervises(me.value) && chat && !c.erased && <Help key={c.key} contactKey={c.key} />}
        {rounds.length > 0 && !chat && (
          <Card flush title={t.rounds}>
            <Table label={t.rounds} columns={columns} rows={rounds} rowKey={(r) => `${r.visit} ${r.round} ${r.agent}`} />
          </Card>
        )}
      </div>
      <Timeline contact={c} />
    </div>
  );
}
