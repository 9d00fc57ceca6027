import { ConciergeBell, Rows3, TriangleAlert, Users } from "lucide-preact";
import { column, figures } from "../../analytics/figures";
import { Frame } from "../../analytics/Frame";
import { recent, type Recent, RecentFields } from "../../analytics/recent";
import { useCourse } from "../../analytics/series";
import { t as shared } from "../../analytics/strings";
import { api, ok, type Schema } from "../../api/client";
import { watches } from "../../api/identity";
import type { PageDef } from "../../app/page";
import { href } from "../../app/route";
import { common } from "../../i18n/common";
import { blank, clock, number } from "../../i18n/format";
import { named } from "../../i18n/strings";
import { agents, queues } from "../../live/floor";
import { AgentStatus, Badge, Card, Chart, type Column, Empty, Loaded, Table, useLoad } from "../../ui";
import { strains, t } from "./strings";

export const receptionPage: PageDef = {
  path: "reception",
  title: () => t.title,
  icon: ConciergeBell,
  group: "analytics",
  allowed: watches,
  View: Reception,
};

type Queue = Schema<"QueueReception">;
type Agent = Schema<"Scorecard">;

const minor = { minor: true };

function Reception() {
  const period = recent("15m");
  return (
    <Frame title={t.title} about={t.about} actions={<RecentFields of={period} />}>
      <Board period={period} />
    </Frame>
  );
}

function Board({ period }: { period: Recent }) {
  const { query, inputs, every } = period;
  const load = useLoad((signal) => ok(api.GET("/v1/analytics/reception", { params: { query }, signal })), inputs, every);
  return (
    <Loaded of={load}>
      {(r) => (
        <div class="figures stack">
          <Queues rows={r.queues} />
          <Charts period={period} />
          <Agents rows={r.agents} />
        </div>
      )}
    </Loaded>
  );
}

function Queues({ rows }: { rows: Queue[] }) {
  const f = figures();
  // Another system's records may name a queue of which nothing is known now.
  const present = (title: string, of: (q: Queue) => number, format = number): Column<Queue> => ({
    title,
    numeric: true,
    sort: of,
    cell: (q) => (queues.value.has(q.queue) ? format(of(q)) : blank),
  });
  return (
    <Card flush title={t.queues} about={t.queuesHelp}>
      <Table
        label={t.queues}
        rows={rows}
        rowKey={(q) => q.queue}
        empty={<Empty icon={Rows3} title={t.noQueues} />}
        columns={[
          { title: common.queue, cell: (q) => <strong>{q.queue}</strong>, sort: (q) => q.queue },
          { title: common.state, cell: (q) => <Strains of={q} />, sort: (q) => -q.strains.length },
          present(common.waiting, (q) => q.waiting),
          present(
            common.longestWait,
            (q) => q.longest_wait_seconds,
            (s) => (s ? clock(s) : blank),
          ),
          { ...present(t.ready, (q) => q.ready_agents), ...minor },
          ...[f.answered, f.abandoned, f.wait, f.reply, f.sentiment].map((each) => column(each, minor)),
        ]}
      />
    </Card>
  );
}

function Strains({ of }: { of: Queue }) {
  return (
    <span class="marks">
      {of.strains.map((strain) => (
        <Badge key={strain} tone="bad" icon={TriangleAlert}>
          {named(strains, strain)}
        </Badge>
      ))}
      {of.strains.length === 0 && <span class="muted">{t.coping}</span>}
    </span>
  );
}

function Charts({ period }: { period: Recent }) {
  return (
    <Loaded of={useCourse(["queued", "answered", "abandoned", "wait_seconds", "reply_seconds"], period)}>
      {({ times, counts, means }) => (
        <div class="columns halves">
          <Card title={t.arrivals} about={t.perStep(period.step)}>
            <Chart
              label={t.arrivals}
              times={times}
              series={[
                { label: t.queued, values: counts("queued"), tone: "neutral", kind: "bars" },
                { label: shared.answered, values: counts("answered"), tone: "accent" },
                { label: common.abandoned, values: counts("abandoned"), tone: "bad" },
              ]}
            />
          </Card>
          <Card title={t.delays} about={t.perStep(period.step)}>
            <Chart
              label={t.delays}
              times={times}
              format={clock}
              series={[
                { label: common.speedOfAnswer, values: means("wait_seconds"), tone: "accent" },
                { label: shared.replyTime, values: means("reply_seconds"), tone: "violet" },
              ]}
            />
          </Card>
        </div>
      )}
    </Loaded>
  );
}

function Agents({ rows }: { rows: Agent[] }) {
  const f = figures();
  function status({ agent }: Agent) {
    const live = agents.value.get(agent);
    return live ? <AgentStatus agent={live} /> : blank;
  }
  return (
    <Card flush title={t.agents} about={t.agentsHelp}>
      <Table
        windowed={rows.length > 100}
        label={t.agents}
        rows={rows}
        rowKey={(a) => a.agent}
        empty={<Empty icon={Users} title={t.noAgents} />}
        columns={[
          { title: common.agent, cell: (a) => <a href={href("scorecards", a.agent)}>{a.agent}</a>, sort: (a) => a.agent },
          { title: common.state, minor: true, cell: status },
          column(f.answered),
          column(f.missed, minor),
          column(f.handle, minor),
          column(f.replies, minor),
          column(f.reply),
          column(f.slowest),
          column(f.sentiment, minor),
        ]}
      />
    </Card>
  );
}
