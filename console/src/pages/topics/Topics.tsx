import "./topics.css";
import { Flame, TrendingUp } from "lucide-preact";
import { Frame } from "../../analytics/Frame";
import { Sentiment, topicName } from "../../analytics/marks";
import { recent, type Recent, RecentFields } from "../../analytics/recent";
import { t as shared } from "../../analytics/strings";
import { api, ok, type Schema } from "../../api/client";
import { watches } from "../../api/identity";
import type { PageDef } from "../../app/page";
import { route, setQuery } from "../../app/route";
import { date, number, time, whole } from "../../i18n/format";
import { Badge, Card, Empty, Loaded, Table, useLoad } from "../../ui";
import { t } from "./strings";
import { type Subject, SubjectCards } from "./Subject";

export const topicsPage: PageDef = {
  path: "topics",
  title: () => t.title,
  icon: Flame,
  group: "analytics",
  allowed: watches,
  View: Topics,
};

type Hot = Schema<"HotTopics">;

const isWritten = (h: Schema<"HotTopic">) => h.sentiment !== null;

function Topics() {
  const period = recent("1h");
  return (
    <Frame title={t.title} about={t.about} actions={<RecentFields of={period} />}>
      <Board period={period} />
    </Frame>
  );
}

/** The one that the address names, or else the first of those that rise, or that customers write about. */
function chosen({ items, terms }: Hot): Subject {
  const { topic, term } = route.value.query;
  if (topic || term) return topic ? { topic } : { term };
  const written = items.filter(isWritten);
  const first = written.find((h) => h.rising) ?? written[0] ?? items[0];
  return first ? { topic: first.topic } : { term: terms[0]?.term };
}

function choose({ topic, term }: Subject) {
  setQuery({ topic, term });
  document.querySelector(".subject")?.scrollIntoView({ block: "nearest" }); // On a phone it is under the list.
}

function Board({ period }: { period: Recent }) {
  const { query, inputs, every } = period;
  const load = useLoad((signal) => ok(api.GET("/v1/analytics/topics", { params: { query }, signal })), inputs, every);
  return (
    <Loaded of={load}>
      {(hot) => {
        const subject = chosen(hot);
        return hot.items.length + hot.terms.length === 0 ? (
          <Card>
            <Empty icon={Flame} title={t.none}>
              {t.noneHelp}
            </Empty>
          </Card>
        ) : (
          <>
            <Rising hot={hot} subject={subject} />
            <div class="topics columns">
              <div class="stack">
                <Ranking written hot={hot} subject={subject} />
                <Ranking hot={hot} subject={subject} />
              </div>
              <SubjectCards key={JSON.stringify(subject)} subject={subject} period={period} from={hot.from} />
            </div>
          </>
        );
      }}
    </Loaded>
  );
}

function Rising({ hot, subject }: { hot: Hot; subject: Subject }) {
  const all: (Subject & { name: string; count: number; expected: number })[] = [
    ...hot.items.filter((h) => h.rising).map((h) => ({ ...h, name: topicName(h.topic), count: h.mentions })),
    ...hot.terms.map((w) => ({ ...w, name: t.word(w.term), count: w.conversations })),
  ];
  return (
    <Card title={t.rising} about={t.risingHelp}>
      <div class="row">
        {all.map(({ topic, term, name, count, expected }) => (
          <button
            key={name}
            type="button"
            class="rising"
            aria-pressed={topic === subject.topic && term === subject.term}
            onClick={() => choose({ topic, term })}
          >
            <TrendingUp />
            <strong class="clip">{name}</strong> <span class="muted small nowrap">{t.against(count, expected)}</span>
          </button>
        ))}
        {all.length === 0 && <p class="muted">{t.steady}</p>}
      </div>
    </Card>
  );
}

/** The topics that customers have written about, or else those that only menus and codes have, which would bury them. */
function Ranking({ hot, subject, written = false }: { hot: Hot; subject: Subject; written?: boolean }) {
  const rows = hot.items.filter((h) => isWritten(h) === written);
  const most = rows[0]?.mentions;
  const title = written ? t.hot : t.coded;
  if (!most) return null;
  return (
    <Card flush title={title} about={t.hotHelp(`${date(hot.baseline_from)} ${time(hot.baseline_from)}`)}>
      <Table
        label={title}
        rows={rows}
        rowKey={(h) => h.topic}
        rowClass={(h) => (h.topic === subject.topic ? "selected" : undefined)}
        columns={[
          {
            title: t.topic,
            cell: (h) => (
              <span class="marks">
                <button type="button" class="as-link" onClick={() => choose({ topic: h.topic })}>
                  {topicName(h.topic)}
                </button>
                {h.rising && (
                  <Badge tone="warn" icon={TrendingUp}>
                    {t.risingMark}
                  </Badge>
                )}
              </span>
            ),
          },
          {
            title: t.mentions,
            numeric: true,
            sort: (h) => h.mentions,
            cell: (h) => (
              <span class={`mentions tone-${h.rising ? "warn" : "accent"}`}>
                {number(h.mentions)}
                <span class="share">
                  <span style={{ width: `${(100 * h.mentions) / most}%` }} />
                </span>
              </span>
            ),
          },
          { title: t.usual, numeric: true, minor: true, cell: (h) => <span class="muted">{whole(h.expected)}</span> },
          written && {
            title: shared.sentiment,
            numeric: true,
            sort: (h) => -(h.sentiment ?? 2),
            cell: (h) => <Sentiment of={h.sentiment} />,
          },
          written && {
            title: t.angry,
            numeric: true,
            minor: true,
            sort: (h) => h.angry,
            cell: (h) => <span class={h.angry ? "toned tone-bad" : "muted"}>{number(h.angry)}</span>,
          },
        ]}
      />
    </Card>
  );
}
