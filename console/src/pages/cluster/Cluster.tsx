import { Cable, CircleCheck, CircleX, Hourglass, Server } from "lucide-preact";
import { api, ok, type Schema } from "../../api/client";
import { isAdmin, me, runsSite } from "../../api/identity";
import type { PageDef } from "../../app/page";
import { common } from "../../i18n/common";
import { blank, dateTime, number, timeWithSeconds } from "../../i18n/format";
import { Badge, Button, Card, confirm, Empty, Loaded, Notice, Page, Table, useLoad } from "../../ui";
import { health, t } from "./strings";

export const clusterPage: PageDef = {
  path: "cluster",
  title: () => t.title,
  icon: Server,
  group: "admin",
  allowed: runsSite,
  View: Cluster,
};

type Node = Schema<"Node">;

const refresh = 2000;
const looks = {
  live: { tone: "good", icon: CircleCheck },
  draining: { tone: "warn", icon: Hourglass },
  silent: { tone: "bad", icon: CircleX },
} as const;

function Cluster() {
  const cluster = useLoad(
    async () => {
      const [nodes, switches] = await Promise.all([ok(api.GET("/v1/nodes")), ok(api.GET("/v1/switches"))]);
      return { nodes: nodes.items, switches: switches.items };
    },
    [],
    refresh,
  );
  return (
    <Page title={t.title}>
      <Loaded of={cluster}>
        {({ nodes, switches }) => (
          <>
            <Verdict nodes={nodes} />
            <Nodes nodes={nodes} />
            <div class="columns halves">
              <Links nodes={nodes} />
              <Switches switches={switches} />
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Verdict({ nodes }: { nodes: Node[] }) {
  const heard = nodes.filter((n) => n.health !== "silent");
  const faults = [
    !heard.some((n) => n.active_worker) && t.noWorker,
    !heard.some((n) => n.health === "live" && n.roles.includes("esl")) && t.noEsl,
    heard.length < nodes.length && t.silent(nodes.length - heard.length),
    heard.some((n) => n.switches.some((s) => !s.up)) && t.switchDown,
    heard.some((n) => n.kafka === "down") && t.kafkaDown,
  ].filter(Boolean);
  return faults.length > 0 ? <Notice tone="bad">{faults.join("\n")}</Notice> : <Notice tone="good">{t.well}</Notice>;
}

function Link({ up, children }: { up: boolean; children: string }) {
  return <Badge {...looks[up ? "live" : "silent"]}>{children}</Badge>;
}

function Nodes({ nodes }: { nodes: Node[] }) {
  return (
    <Card flush title={t.nodes}>
      <Table
        label={t.nodes}
        rows={nodes}
        rowKey={(n) => n.id}
        columns={[
          {
            title: t.node,
            cell: (n) => (
              <>
                <code>{n.id}</code> {n.active_worker && <Badge tone="accent">{t.dispatching}</Badge>}
              </>
            ),
          },
          {
            title: t.health,
            cell: (n) => (
              <>
                <Badge {...looks[n.health]}>{health[n.health]}</Badge>{" "}
                {n.health === "silent" && <span class="hint">{t.lastHeard(timeWithSeconds(n.seen_at))}</span>}
              </>
            ),
          },
          {
            title: t.roles,
            minor: true,
            cell: (n) =>
              n.roles.map((role) => (
                <span key={role} class="tag">
                  {role}
                </span>
              )),
          },
          {
            title: "Kafka",
            minor: true,
            cell: (n) =>
              n.kafka === "unused" || n.health === "silent" ? blank : <Link up={n.kafka === "up"}>{t[n.kafka]}</Link>,
          },
          { title: t.version, minor: true, cell: (n) => <code>{n.version}</code> },
          { title: t.started, minor: true, cell: (n) => dateTime(n.started_at) },
          { title: t.calls, numeric: true, cell: (n) => number(n.calls) },
        ]}
      />
    </Card>
  );
}

/** Each switch's inbound socket, as the workers see it. */
function Links({ nodes }: { nodes: Node[] }) {
  const links = nodes.flatMap((n) => (n.health === "silent" ? [] : n.switches));
  const rows = [...new Set(links.map((l) => l.address))].sort().map((address) => {
    const own = links.filter((l) => l.address === address);
    return { address, all: own.length, up: own.filter((l) => l.up).length };
  });
  return (
    <Card flush title={t.links}>
      <Table
        label={t.links}
        rows={rows}
        rowKey={(s) => s.address}
        empty={
          <Empty icon={Cable} title={t.noLinks}>
            {t.noLinksHelp}
          </Empty>
        }
        columns={[
          { title: t.address, cell: (s) => <code>{s.address}</code> },
          {
            title: common.state,
            cell: (s) => (
              <Link up={s.up === s.all}>{s.up === s.all ? t.up : s.up === 0 ? t.down : t.reachedBy(s.up, s.all)}</Link>
            ),
          },
        ]}
      />
    </Card>
  );
}

function Switches({ switches }: { switches: Schema<"Switch">[] }) {
  const lose = (id: string) =>
    confirm({
      title: t.loseTitle(id),
      text: t.loseHelp,
      submit: t.lose,
      done: t.lost,
      action: () => ok(api.POST("/v1/switches/{id}/lost", { params: { path: { id } } })),
    });
  return (
    <Card flush title={t.switches}>
      <Table
        label={t.switches}
        rows={switches}
        rowKey={(s) => s.id}
        empty={
          <Empty icon={Server} title={t.noCalls}>
            {t.noCallsHelp}
          </Empty>
        }
        columns={[
          { title: t.switch, cell: (s) => <code>{s.id}</code> },
          { title: t.calls, numeric: true, cell: (s) => number(s.contacts) },
          isAdmin(me.value) && {
            title: "",
            cell: (s) => (
              <Button compact onClick={() => lose(s.id)}>
                {t.lose}
              </Button>
            ),
          },
        ]}
      />
    </Card>
  );
}
