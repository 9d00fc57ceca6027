import { CircleCheck, ShieldAlert } from "lucide-preact";
import { Alerts } from "../../analytics/Alerts";
import { Conversations } from "../../analytics/Conversations";
import { Frame } from "../../analytics/Frame";
import { Sentiment } from "../../analytics/marks";
import { readSeries } from "../../analytics/series";
import { ruleNames, t as shared } from "../../analytics/strings";
import { api, ok } from "../../api/client";
import { watches } from "../../api/identity";
import type { PageDef } from "../../app/page";
import { go, route } from "../../app/route";
import { common } from "../../i18n/common";
import { number, whole } from "../../i18n/format";
import { named } from "../../i18n/strings";
import { agents } from "../../live/floor";
import { Filters, isFiltered, NoMatch, QueueFilter, TextFilter } from "../../records/Filters";
import { Paged, usePages } from "../../records/Paged";
import { Card, Empty, Loaded, Segmented, Stat, useLoad } from "../../ui";
import { t } from "./strings";

export const qualityPage: PageDef = {
  path: "quality",
  title: () => t.title,
  icon: ShieldAlert,
  group: "analytics",
  allowed: watches,
  View: Quality,
};

/** An alert has 2 s to reach the screen, and this is the most that it waits for the next reading. */
const alertRefresh = 500;
const refresh = 3000;
const mostOpen = 100;

const views = { open: Open, all: All, conversations: Conversations };
type Name = keyof typeof views;

interface Props {
  query: { queue?: string; agent?: string };
}

function Quality() {
  const names = Object.keys(views) as Name[];
  const name = names.find((n) => n === route.value.rest) ?? "open";
  const View = views[name];
  const { queue, agent } = route.value.query;
  return (
    <Frame title={t.title} about={t.about}>
      <LastHour query={{ queue, agent }} />
      <div>
        <Segmented
          label={t.title}
          value={name}
          options={names.map((value) => ({ value, label: t[value] }))}
          onChange={(next) => go("quality", next, route.value.query)}
        />
      </div>
      <Filters>
        <QueueFilter />
        <TextFilter name="agent" label={common.agent} suggestions={agents.peek().keys()} />
      </Filters>
      <Card flush>
        <View query={{ queue, agent }} />
      </Card>
    </Frame>
  );
}

function LastHour({ query: { queue, agent } }: Props) {
  const hour = useLoad(
    (signal) =>
      readSeries(
        ["quality", "sentiment", "angry", "forbidden"],
        { last: "1h", step: "all", queue, agent: agent ? [agent] : [] },
        signal,
      ),
    [queue, agent],
    refresh,
  );
  const point = (name: string) => hour.data?.items.find((s) => s.metric === name)?.points[0];
  const count = (rule: "angry" | "forbidden") => (
    <Stat label={shared[rule]} note={t.inLastHour}>
      {number(hour.data && (point(rule)?.count ?? 0))}
    </Stat>
  );
  return (
    <section class="stats" aria-label={t.lastHour}>
      <Stat label={shared.quality} note={`${t.inLastHour} · ${shared.qualityHelp}`}>
        {whole(point("quality")?.mean)}
      </Stat>
      <Stat label={shared.sentiment} note={`${t.inLastHour} · ${shared.sentimentHelp}`}>
        <Sentiment of={point("sentiment")?.mean} />
      </Stat>
      {count("angry")}
      {count("forbidden")}
    </section>
  );
}

function None({ title }: { title: string }) {
  return isFiltered() ? (
    <NoMatch />
  ) : (
    <Empty icon={CircleCheck} title={title}>
      {t.calmHelp}
    </Empty>
  );
}

/** It has no further pages, since a longer list would stand still. */
function Open({ query }: Props) {
  const open = useLoad(
    (signal) => ok(api.GET("/v1/analytics/alerts", { params: { query: { ...query, limit: mostOpen } }, signal })),
    [query.queue, query.agent],
    alertRefresh,
  );
  const newest = open.data?.items[0];
  return (
    <>
      <p class="unseen" aria-live="polite">
        {newest && <span key={newest.id}>{t.newest(named(ruleNames, newest.rule), newest.queue ?? "")}</span>}
      </p>
      <Loaded of={open}>
        {({ items }) => (items.length > 0 ? <Alerts of={items} onChanged={open.reload} /> : <None title={t.calm} />)}
      </Loaded>
      {open.data?.next_cursor && <p class="more hint">{t.onlyNewest(mostOpen)}</p>}
    </>
  );
}

function All({ query }: Props) {
  const all = usePages(
    (cursor, signal) => ok(api.GET("/v1/analytics/alerts", { params: { query: { ...query, state: "all", cursor } }, signal })),
    [query],
    refresh,
  );
  return (
    <Paged of={all}>
      {(items) => (items.length > 0 ? <Alerts of={items} onChanged={all.reload} /> : <None title={t.none} />)}
    </Paged>
  );
}
