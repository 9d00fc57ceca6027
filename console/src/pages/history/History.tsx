import "./history.css";
import { AudioLines, Eraser, History, MessagesSquare, RefreshCw } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, ok, type Schema } from "../../api/client";
import { isAdmin, me, watches } from "../../api/identity";
import type { PageDef } from "../../app/page";
import { href, route } from "../../app/route";
import { t as words } from "../../chat/strings";
import { Rating } from "../../chat/Transcript";
import { common } from "../../i18n/common";
import { blank, clock, timeZone } from "../../i18n/format";
import { agents, site } from "../../live/floor";
import { isNumber, nameOf, numberOf, Outcome } from "../../records/contact";
import { ChoiceFilter, chosenMedium, Filters, isFiltered, NoMatch, QueueFilter, TextFilter } from "../../records/Filters";
import { Moment } from "../../records/Moment";
import { Paged, usePages } from "../../records/Paged";
import { period, PeriodFields } from "../../records/Period";
import { directions, outcomes, t as shared } from "../../records/strings";
import { Button, Card, type Column, Empty, Loading, Page, Table } from "../../ui";
import { ContactPage } from "./Contact";
import { Erase } from "./Erase";
import { t } from "./strings";

export const historyPage: PageDef = {
  path: "history",
  title: () => t.title,
  icon: History,
  group: "records",
  allowed: watches,
  View() {
    const key = route.value.rest;
    if (!site.value) return <Loading />; // It brings the time zone.
    return key ? <ContactPage key={key} id={key} /> : <Search />;
  },
};

type Contact = Schema<"PastContact">;

function Search() {
  const [erasing, setErasing] = useState(false);
  const { number, queue, agent, outcome } = route.value.query;
  // Anything but a number, or the end of one, is the id of a customer who writes.
  const who = !number || isNumber(number) ? { number } : { customer: number };
  const query = {
    ...period("any"),
    ...who,
    medium: chosenMedium(),
    queue,
    agent,
    outcome: outcome as keyof typeof outcomes | undefined,
    limit: 50,
  };
  const found = usePages(
    (cursor, signal) => ok(api.GET("/v1/history/contacts", { params: { query: { ...query, cursor } }, signal })),
    [query],
  );

  const columns: Column<Contact>[] = [
    {
      title: common.caller,
      cell: (c) => (
        <>
          <a class="contact-link" href={href("history", c.key, route.value.query)}>
            {numberOf(c)}
            {c.medium === "chat" && <MessagesSquare aria-label={words.chat} />}
            {c.visits.some((v) => v.recorded) && <AudioLines aria-label={t.recorded} />}
          </a>
          <span class="aside">
            {[nameOf(c), c.direction !== "inbound" && directions[c.direction]].filter(Boolean).join(" · ")}
          </span>
          <span class="aside phone-only">
            <Moment at={c.arrived_at} />
          </span>
        </>
      ),
    },
    {
      title: t.arrived,
      cell: (c) => <Moment at={c.arrived_at} />,
      minor: true,
    },
    { title: common.queue, cell: (c) => c.queue || blank, minor: true },
    { title: common.agent, cell: (c) => c.agent || blank, minor: true },
    {
      title: t.outcome,
      cell: (c) => (
        <span class="row">
          <Outcome of={c.outcome} />
          {c.rating ? <Rating of={c.rating} /> : null}
        </span>
      ),
    },
    {
      title: t.wait,
      cell: (c) => (c.outcome && c.direction !== "outbound" ? clock(c.wait_seconds) : blank),
      numeric: true,
      minor: true,
    },
    { title: t.talkAndHold, cell: (c) => (c.talk_seconds ? clock(c.talk_seconds) : blank), numeric: true, minor: true },
  ];
  const empty = isFiltered() ? (
    <NoMatch>{t.noMatchHelp}</NoMatch>
  ) : (
    <Empty icon={History} title={t.none}>
      {t.noneHelp}
    </Empty>
  );
  const actions = (
    <>
      {isAdmin(me.value) && (
        <Button icon={Eraser} onClick={() => setErasing(true)}>
          {t.erase}
        </Button>
      )}
      <Button icon={RefreshCw} label={shared.refresh} onClick={found.reload} />
    </>
  );
  return (
    <Page title={t.title} about={shared.zone(timeZone.value)} actions={actions}>
      <Filters>
        <TextFilter name="number" label={t.number} placeholder={t.numberHint} />
        <ChoiceFilter
          name="medium"
          label={words.medium}
          options={[
            ["", words.both],
            ["call", words.calls],
            ["chat", words.chats],
          ]}
        />
        <QueueFilter />
        <TextFilter name="agent" label={common.agent} placeholder={t.anyAgent} suggestions={agents.peek().keys()} />
        <ChoiceFilter name="outcome" label={t.outcome} options={[["", t.anyOutcome], ...Object.entries(outcomes)]} />
        <PeriodFields usual="any" />
      </Filters>
      <Card flush>
        <Paged of={found}>
          {(rows) => <Table label={t.contacts} columns={columns} rows={rows} rowKey={(c) => c.key} empty={empty} />}
        </Paged>
      </Card>
      {erasing && <Erase number={number ?? ""} onClose={() => setErasing(false)} onErased={found.reload} />}
    </Page>
  );
}
