import { TriangleAlert } from "lucide-preact";
import { api, ok, type Schema } from "../../api/client";
import { route } from "../../app/route";
import { t as words } from "../../chat/strings";
import { common } from "../../i18n/common";
import { date, day, time, wholePercent } from "../../i18n/format";
import { now } from "../../live/clock";
import type { Period } from "../../records/Period";
import { Card, Chart, type Column, Table, useLoad } from "../../ui";
import { columnsOf, ofChats, queueMetrics } from "./metrics";
import { Frame, Glossary, Headlines } from "./parts";
import type { ReportProps } from "./Reports";
import { t } from "./strings";

type Row = Schema<"IntervalRow">;

const intervals = ["15m", "30m", "1h", "day"] as const;

/** The interval that the address names, or else one that gives a chart of a readable number of bars. */
export function intervalFor({ from = "", to = "" }: Period) {
  const days = (Date.parse(to) - Date.parse(from)) / 86400_000 + 1 || 1;
  return intervals.find((i) => i === route.value.query.interval) ?? (days <= 1 ? "30m" : days <= 3 ? "1h" : "day");
}

export function ByInterval({ query, inputs }: ReportProps) {
  const interval = intervalFor(query);
  const load = useLoad(
    (signal) => ok(api.GET("/v1/reports/intervals", { params: { query: { ...query, interval } }, signal })),
    inputs,
  );
  return (
    <Frame of={load} isQuiet={({ items }) => !items.some(eventful)}>
      {(report) => <Figures report={report} daily={interval === "day"} />}
    </Frame>
  );
}

const eventful = (row: Row) => row.offered + row.rings > 0 || row.may_be_short;

function Figures({ report, daily }: { report: Schema<"IntervalReport">; daily: boolean }) {
  const { total, items } = report;
  const { m, listed, headlines } = queueMetrics(report.definition);
  const volume = ofChats() ? words.chats : t.volume;
  const oneDay = day(report.from) === day(Date.parse(report.to) - 1);
  const rows = items.filter(eventful);
  const first: Column<Row> = {
    title: t.start,
    cell: (row) => (
      <span class="interval">
        {[(daily || !oneDay) && date(row.start), !daily && time(row.start)].filter(Boolean).join(" ")}
        {row.may_be_short && (
          <TriangleAlert aria-label={t.short}>
            <title>{t.short}</title>
          </TriangleAlert>
        )}
      </span>
    ),
    sort: (row) => Date.parse(row.start),
    total: t.total,
  };
  const times = items.map((row) => Date.parse(row.start) / 1000);
  // The future, and the time before history, have no figures, which is not the same as none.
  const since = Date.parse(report.recorded_since ?? report.from);
  const known = (row: Row, i: number) =>
    Date.parse(row.start) <= now.peek() && Date.parse(items[i + 1]?.start ?? report.to) > since;
  const values = (of: (row: Row) => number | undefined) => items.map((row, i) => (known(row, i) ? (of(row) ?? null) : null));
  return (
    <>
      <Headlines total={total} metrics={headlines} />
      <div class="columns report-pair">
        <Card title={volume}>
          <Chart
            label={volume}
            times={times}
            series={[
              { label: common.offered, values: values(m.offered.of), tone: "neutral", kind: "bars" },
              { label: common.answered, values: values(m.answered.of), tone: "accent", kind: "bars" },
              { label: common.abandoned, values: values(m.abandoned.of), tone: "bad" },
            ]}
          />
        </Card>
        <Card title={common.serviceLevel}>
          <Chart
            label={common.serviceLevel}
            times={times}
            max={1}
            format={wholePercent}
            series={[
              { label: common.serviceLevel, values: values(m.serviceLevel.of), tone: "good" },
              { label: common.abandonment, values: values(m.abandonment.of), tone: "bad", kind: "dashed" },
            ]}
          />
        </Card>
      </div>
      <Card flush>
        <Table
          label={t.intervals}
          columns={[first, ...columnsOf(listed, total)]}
          rows={rows}
          rowKey={(row) => row.start}
          windowed={rows.length > 100}
        />
      </Card>
      {rows.length < items.length && <p class="hint">{t.hidden}</p>}
      <Glossary metrics={listed} />
    </>
  );
}
