import { ChartColumn } from "lucide-preact";
import { api, ok, type Schema } from "../../api/client";
import { t as words } from "../../chat/strings";
import { common } from "../../i18n/common";
import { wholePercent } from "../../i18n/format";
import { hasChats, now, queues } from "../../live/floor";
import { chosenQueue } from "../../live/Live";
import { stale } from "../../live/stream";
import { Card, Chart, Empty, Loaded, type Series, useLoad } from "../../ui";
import { t } from "./strings";

type Row = Schema<"IntervalRow">;

const refresh = 15_000;
/** The chart begins with the day's first contact, but is never shorter than this many intervals. */
const least = 8;

export function Charts() {
  const queue = chosenQueue();
  const media = hasChats() ? (["call", "chat"] as const) : (["call"] as const);
  const report = useLoad(
    (signal) =>
      Promise.all(media.map((medium) => ok(api.GET("/v1/reports/intervals", { params: { query: { queue, medium } }, signal })))),
    [queue, media.length],
    stale.value ? undefined : refresh, // An outage leaves the last charts standing.
  );
  const [calls = [], chats = []] = report.data?.map((r) => r.items.filter((row) => Date.parse(row.start) <= now.peek())) ?? [];
  const first = calls.findIndex((row, i) => row.offered || chats[i]?.offered);
  const from = Math.max(0, Math.min(first, calls.length - least));
  return (
    <div class="board-charts">
      {first >= 0 ? (
        <Day calls={calls.slice(from)} chats={chats.slice(from)} />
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

const values = (rows: Row[], figure: "offered" | "answered" | "abandoned" | "service_level" | "abandonment") =>
  rows.map((row) => row[figure] ?? null);

/** Chats are one more line on each chart of calls, and have the charts to themselves on a day without calls. */
function Day({ calls, chats }: { calls: Row[]; chats: Row[] }) {
  const times = calls.map((row) => Date.parse(row.start) / 1000);
  const [called, chatted] = [calls, chats].map((rows) => rows.some((row) => row.offered));
  const chosen = chosenQueue();
  const [goal, ...otherGoals] = new Set(
    [...queues.value.values()].filter((q) => !chosen || q.name === chosen).map((q) => q.thresholds.service_level),
  );
  const counted = called ? calls : chats;
  const volumes: Series[] = [
    { label: common.offered, values: values(counted, "offered"), tone: "neutral", kind: "bars" },
    {
      label: common.answered,
      values: values(counted, "answered"),
      tone: called ? "accent" : "violet",
      kind: "bars",
      pale: called && chatted,
    },
    { label: common.abandoned, values: values(counted, "abandoned"), tone: "bad" },
  ];
  const levels: Series[] = [
    { label: common.serviceLevel, values: values(counted, "service_level"), tone: called ? "good" : "violet" },
    { label: common.abandonment, values: values(counted, "abandonment"), tone: "bad" },
  ];
  if (called && chatted) {
    volumes.push({ label: words.chats, values: values(chats, "offered"), tone: "violet" });
    levels.push({ label: words.chats, values: values(chats, "service_level"), tone: "violet" });
  }
  if (called && goal && otherGoals.length === 0)
    levels.push({ label: t.goal, values: times.map(() => goal / 100), tone: "neutral", kind: "dashed" });
  const title = !chatted ? t.callsToday : called ? t.bothToday : t.chatsToday;
  return (
    <>
      <Card title={title}>
        <Chart label={title} times={times} series={volumes} />
      </Card>
      <Card title={t.levelToday}>
        <Chart label={t.levelToday} times={times} max={1} format={wholePercent} series={levels} />
      </Card>
    </>
  );
}
