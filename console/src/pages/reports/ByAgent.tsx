import { api, ok, type Schema } from "../../api/client";
import { href } from "../../app/route";
import { common, states } from "../../i18n/common";
import { Card, type Column, looks, Table, useLoad } from "../../ui";
import { type AgentFigures, columnsOf, length, staffMetrics } from "./metrics";
import { Frame, Glossary, Headlines, type Share, Shares } from "./parts";
import type { ReportProps } from "./Reports";
import { t } from "./strings";

export function ByAgent({ query, inputs }: ReportProps) {
  const load = useLoad((signal) => ok(api.GET("/v1/reports/agents", { params: { query }, signal })), inputs);
  return (
    <Frame of={load} isQuiet={({ items }) => items.length === 0}>
      {(report) => <Figures report={report} query={query} />}
    </Frame>
  );
}

function Figures({ report, query }: { report: Schema<"AgentReport">; query: ReportProps["query"] }) {
  const { total, items } = report;
  const { listed, headlines } = staffMetrics();
  const first: Column<AgentFigures> = {
    title: common.agent,
    cell: (row) => <a href={href("history", "", { ...query, agent: row.agent })}>{row.agent}</a>,
    sort: (row) => row.agent,
    total: t.total,
  };
  const time = (["talking", "ringing", "wrap_up", "idle", "paused"] as const).map((what): Share => [
    states[what],
    total.time[`${what}_seconds`],
    looks[what].tone,
  ]);
  const pauses = Object.entries(total.time.pauses ?? {}).map(([reason, seconds]): Share => [
    reason || common.none,
    seconds,
    "warn",
  ]);
  return (
    <>
      <Headlines total={total} metrics={headlines} />
      <Card flush>
        <Table
          label={t.agents}
          columns={[first, ...columnsOf(listed, total)]}
          rows={items}
          rowKey={(row) => row.agent}
          windowed={items.length > 100}
        />
      </Card>
      <div class="columns report-pair">
        <Shares title={t.agentTime} shares={time} format={length} />
        <Shares title={t.pauses} shares={pauses} format={length} />
      </div>
      <Glossary metrics={listed} />
    </>
  );
}
