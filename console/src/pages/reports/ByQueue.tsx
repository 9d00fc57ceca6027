import { api, ok, type Schema } from "../../api/client";
import { href, route } from "../../app/route";
import { common } from "../../i18n/common";
import { number } from "../../i18n/format";
import { outcomes } from "../../records/strings";
import { Card, type Column, Table, useLoad } from "../../ui";
import { columnsOf, ofChats, queueMetrics } from "./metrics";
import { Frame, Glossary, Headlines, type Share, Shares } from "./parts";
import type { ReportProps } from "./Reports";
import { t } from "./strings";

export function ByQueue({ query, inputs }: ReportProps) {
  const load = useLoad((signal) => ok(api.GET("/v1/reports/queues", { params: { query }, signal })), inputs);
  return (
    <Frame of={load} isQuiet={({ total }) => (ofChats() ? total.chats : total.calls) + total.offered + total.rings === 0}>
      {(report) => <Figures report={report} />}
    </Frame>
  );
}

function Figures({ report }: { report: Schema<"QueueReport"> }) {
  const { total } = report;
  const { listed, headlines } = queueMetrics(report.definition);
  const first: Column<Schema<"QueueRow">> = {
    title: common.queue,
    cell: (row) => (
      <>
        <a class="breaks" href={href("reports", "intervals", { ...route.value.query, queue: row.queue })}>
          {row.queue}
        </a>
        <span class="aside">{t.target(row.target_seconds)}</span>
      </>
    ),
    sort: (row) => row.queue,
    total: t.total,
  };
  const fates: Share[] = [
    [common.answered, total.answered, "good"],
    [common.abandoned, total.abandoned, "bad"],
    [common.waiting, total.waiting],
    [outcomes.timed_out, total.timed_out, "warn"],
    [outcomes.queue_closed, total.closed, "neutral"],
    [outcomes.overflowed, total.overflowed, "neutral"],
    [outcomes.exited, total.exited, "neutral"],
    [outcomes.callback, total.callback_requests, "violet"],
    [outcomes.self_served, ofChats() ? total.self_served : 0, "violet"],
    [outcomes.lost, total.lost, "bad"],
  ];
  return (
    <>
      <Headlines total={total} metrics={headlines} />
      <Card flush>
        <Table label={t.queues} columns={[first, ...columnsOf(listed, total)]} rows={report.items} rowKey={(row) => row.queue} />
      </Card>
      <div class="columns report-pair">
        <Shares
          title={ofChats() ? t.chatFates : t.fates}
          shares={fates}
          format={number}
          about={total.menu_hang_ups > 0 ? t.menuHangUps(number(total.menu_hang_ups)) : ""}
        />
        <Shares title={t.codes} shares={Object.entries(total.codes ?? {})} format={number} />
      </div>
      <Glossary metrics={listed} />
    </>
  );
}
