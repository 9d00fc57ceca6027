import { ChartColumn } from "lucide-preact";
import { api, ok, type Schema } from "../../api/client";
import { common } from "../../i18n/common";
import { wholePercent } from "../../i18n/format";
import { now, queues } from "../../live/floor";
import { chosenQueue } from "../../live/Live";
import { stale } from "../../live/stream";
import { Card, Chart, Empty, Loaded, type Series, useLoad } from "../../ui";
import { t } from "./strings";

type Row = Schema<"IntervalRow">;

const refresh = 15_000;
/** The chart begins with the day's first call, but is never shorter than this many intervals. */
const least = 8;

export function Charts() {
  const queue = chosenQueue();
  const report = useLoad(
    (signal) => ok(api.GET("/v1/reports/intervals", { params: { query: { queue } }, signal })),
    [queue],
    stale.value ? undefined : refresh, // An outage leaves the last charts standing.
  );
  const past = report.data?.items.filter((row) => Date.parse(row.start) <= now.peek()) ?? [];
  const first = past.findIndex((row) => row.offered > 0);
  return (
    <div class="board-charts">
      {first >= 0 ? (
        <Day rows={past.slice(Math.max(0, Math.min(first, past.length - least)))} />
      ) : (
        <Card>
          <Loaded of={report}>
            {() => (
              <Empty icon={ChartColumn} title={t.noCalls}>
                {t.noCallsHelp}
              </Empty>
            )}
          </Loaded>
        </Card>
      )}
    </div>
  );
}

function Day({ rows }: { rows: Row[] }) {
  const times = rows.map((row) => Date.parse(row.start) / 1000);
  const values = (figure: "offered" | "answered" | "abandoned" | "service_level" | "abandonment") =>
    rows.map((row) => row[figure] ?? null);
  const chosen = chosenQueue();
  const [goal, ...otherGoals] = new Set(
    [...queues.value.values()].filter((q) => !chosen || q.name === chosen).map((q) => q.thresholds.service_level),
  );
  const goalLine: Series[] =
    goal && otherGoals.length === 0
      ? [{ label: t.goal, values: rows.map(() => goal / 100), tone: "neutral", kind: "dashed" }]
      : [];
  return (
    <>
      <Card title={t.callsToday}>
        <Chart
          label={t.callsToday}
          times={times}
          series={[
            { label: common.offered, values: values("offered"), tone: "neutral", kind: "bars" },
            { label: common.answered, values: values("answered"), tone: "accent", kind: "bars" },
            { label: common.abandoned, values: values("abandoned"), tone: "bad" },
          ]}
        />
      </Card>
      <Card title={t.levelToday}>
        <Chart
          label={t.levelToday}
          times={times}
          max={1}
          format={wholePercent}
          series={[
            { label: common.serviceLevel, values: values("service_level"), tone: "good" },
            { label: common.abandonment, values: values("abandonment"), tone: "bad" },
            ...goalLine,
          ]}
        />
      </Card>
    </>
  );
}
