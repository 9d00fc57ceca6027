import { ArrowLeft, Award, CalendarOff, Download } from "lucide-preact";
import { Conversations } from "../../analytics/Conversations";
import { column, type Figures, figures } from "../../analytics/figures";
import { Frame } from "../../analytics/Frame";
import { ruleNames, t as shared } from "../../analytics/strings";
import { api, link, ok, type Schema } from "../../api/client";
import { watches } from "../../api/identity";
import type { PageDef } from "../../app/page";
import { href, route } from "../../app/route";
import { common } from "../../i18n/common";
import { blank, number, wholePercent } from "../../i18n/format";
import { named } from "../../i18n/strings";
import { Filters, QueueFilter } from "../../records/Filters";
import { type Period, period, PeriodFields } from "../../records/Period";
import { Card, Empty, Loaded, Stat, Table, useLoad } from "../../ui";
import { t } from "./strings";

export const scorecardsPage: PageDef = {
  path: "scorecards",
  title: () => t.title,
  icon: Award,
  group: "analytics",
  allowed: watches,
  View: Scorecards,
};

type Query = Period & { queue?: string };
type Cards = Schema<"Scorecards">;

const refresh = 15_000;

function Scorecards() {
  const agent = route.value.rest;
  const query = { ...period("today"), queue: route.value.query.queue };
  const action = agent ? (
    <a class="button" href={href("scorecards", "", route.value.query)}>
      <ArrowLeft />
      {t.back}
    </a>
  ) : (
    <a class="button" download href={link("/v1/analytics/scorecards.csv", query)}>
      <Download />
      {t.csv}
    </a>
  );
  return (
    <Frame title={agent ? t.of(agent) : t.title} about={!agent && t.about} actions={action}>
      <Filters>
        <PeriodFields usual="today" />
        <QueueFilter />
      </Filters>
      <Board query={query} agent={agent} />
    </Frame>
  );
}

function Board({ query, agent }: { query: Query; agent: string }) {
  const load = useLoad(
    (signal) => ok(api.GET("/v1/analytics/scorecards", { params: { query }, signal })),
    [query.from, query.to, query.queue],
    refresh,
  );
  function show(cards: Cards) {
    const own = cards.items.find((c) => c.agent === agent);
    if (own) return <One card={own} total={cards.total} query={{ ...query, agent }} />;
    if (!agent && cards.items.length > 0) return <Everyone cards={cards} />;
    return (
      <Card>
        <Empty icon={CalendarOff} title={agent ? t.idle : t.none}>
          {t.noneHelp}
        </Empty>
      </Card>
    );
  }
  return <Loaded of={load}>{show}</Loaded>;
}

function Everyone({ cards: { items, total } }: { cards: Cards }) {
  const f = figures();
  const major = [f.quality, f.answered, f.forbidden];
  return (
    <div class="figures">
      <Card flush>
        <Table
          windowed={items.length > 100}
          label={t.title}
          rows={items.toSorted((a, b) => (b.quality ?? -1) - (a.quality ?? -1))}
          rowKey={(c) => c.agent}
          columns={[
            {
              title: common.agent,
              total: t.everyone,
              sort: (c) => c.agent,
              cell: (c) => <a href={href("scorecards", c.agent, route.value.query)}>{c.agent}</a>,
            },
            ...[f.quality, f.answered, f.missed, f.handle, f.reply, f.sentiment, f.rating, f.angry, f.forbidden, f.sales].map(
              (each) => column(each, { total, minor: !major.includes(each) }),
            ),
          ]}
        />
      </Card>
    </div>
  );
}

function One({ card, total, query }: { card: Figures; total: Figures; query: Query & { agent: string } }) {
  const f = figures();
  return (
    <>
      <section class="stats" aria-label={t.of(query.agent)}>
        {[f.quality, f.rating, f.sentiment, f.reply, f.handle, f.answered].map(({ title, of, show }) => (
          <Stat
            key={title}
            label={title}
            note={
              <>
                {t.everyone} {show(of(total))}
              </>
            }
          >
            {show(of(card))}
          </Stat>
        ))}
      </section>
      <Card flush title={t.rules}>
        <Table
          label={t.rules}
          rows={Object.entries(card.rules)}
          rowKey={([rule]) => rule}
          empty={<Empty title={t.noRules} />}
          columns={[
            { title: t.rule, cell: ([rule]) => named(ruleNames, rule) },
            { title: t.times, numeric: true, cell: ([, r]) => number(r.count) },
            {
              title: t.portion,
              numeric: true,
              minor: true,
              cell: ([rule, r]) => wholePercent(r.count / (total.rules[rule]?.count ?? r.count)),
            },
            { title: t.sum, numeric: true, cell: ([, r]) => (r.sum === r.count ? blank : number(r.sum)) },
          ]}
        />
      </Card>
      <Card flush title={shared.conversations}>
        <Conversations query={query} />
      </Card>
    </>
  );
}
