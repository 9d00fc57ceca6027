import { Rows3, TriangleAlert } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { href, route } from "../../app/route";
import { common, states } from "../../i18n/common";
import { clock, number, percent } from "../../i18n/format";
import { type Alert, alerts, hasChats, type Queue, queues } from "../../live/floor";
import { chosenQueue } from "../../live/Live";
import { Card, type Column, Empty, looks, Since, Table } from "../../ui";
import { QueueStatus } from "../queues/QueueStatus";
import { OfChats } from "./OfChats";
import { t } from "./strings";
import { onWall, turning } from "./wall";

/** Up to this many keep their places. With more, those in trouble come first. */
const few = 6;

export function QueueTable() {
  const chosen = chosenQueue();
  const raised = new Set([...alerts.value.values()].flatMap((a) => [`${a.kind} ${a.queue}`, ` ${a.queue}`]));
  const all = [...queues.value.values()];
  if (all.length > few) all.sort((a, b) => Number(raised.has(` ${b.name}`)) - Number(raised.has(` ${a.name}`)));
  const { shown, place } = onWall()
    ? turning(
        all.filter((q) => !chosen || q.name === chosen),
        few,
      )
    : { shown: all };

  function figure(
    title: string,
    kind: Alert["kind"] | undefined,
    value: (q: Queue) => number | undefined,
    show: (q: Queue) => ComponentChildren,
  ): Column<Queue> {
    const cell = (q: Queue) =>
      raised.has(`${kind} ${q.name}`) ? (
        <span class="breach">
          <TriangleAlert aria-label={t.alert} />
          {show(q)}
        </span>
      ) : (
        show(q)
      );
    return { title, numeric: true, cell, sort: (q) => value(q) ?? -Infinity };
  }

  function ofDay(title: string, key: "service_level" | "abandonment" | "answer_seconds", format: typeof percent): Column<Queue> {
    const calls = figure(
      title,
      key === "answer_seconds" ? undefined : key,
      (q) => q.today?.[key],
      (q) => format(q.today?.[key]),
    );
    const cell = (q: Queue) => (
      <>
        {calls.cell(q)}
        {q.chats_today && <OfChats>{format(q.chats_today[key])}</OfChats>}
      </>
    );
    return { ...calls, cell };
  }

  return (
    <div class="board-queues">
      <Card flush>
        <Table
          label={t.queues}
          windowed={shown.length > 2 * few}
          rows={shown}
          rowKey={(q) => q.name}
          rowClass={(q) => (q.overloaded ? "trouble" : q.name === chosen ? "selected" : undefined)}
          empty={
            <Empty icon={Rows3} title={t.noQueues}>
              {t.noQueuesHelp}
            </Empty>
          }
          columns={[
            {
              title: place ? `${common.queue} ${place}` : common.queue,
              width: "27%",
              cell: (q) => <Name queue={q} />,
              sort: (q) => q.name,
            },
            figure(
              common.waiting,
              "waiting",
              (q) => q.waiting,
              (q) => number(q.waiting),
            ),
            figure(
              common.longestWait,
              "longest_wait",
              (q) => -Date.parse(q.oldest_joined_at ?? "") || undefined,
              (q) => <Since at={q.oldest_joined_at} />,
            ),
            ofDay(common.serviceLevel, "service_level", percent),
            { ...ofDay(common.abandonment, "abandonment", percent), minor: true },
            { ...ofDay(common.speedOfAnswer, "answer_seconds", clock), minor: true },
            hasChats() && {
              title: t.chatsOpen,
              numeric: true,
              minor: true,
              cell: (q) => <Chats queue={q} />,
              sort: (q) => q.chats_open,
            },
            { title: t.free, numeric: true, minor: true, cell: (q) => <Staff queue={q} />, sort: (q) => q.activities.idle },
          ]}
        />
      </Card>
    </div>
  );
}

function Name({ queue }: { queue: Queue }) {
  const next = queue.name === chosenQueue() ? "" : queue.name;
  return (
    <span class="queue-name">
      <a class="clip" href={href("wallboard", "", { ...route.value.query, queue: next })}>
        {queue.name}
      </a>
      <QueueStatus quiet queue={queue} />
    </span>
  );
}

function Chats({ queue: { chats_open: open, chats_waiting: waiting } }: { queue: Queue }) {
  return (
    <>
      {number(open)}
      {waiting > 0 && <span class="of-chats">{t.moreWaiting(waiting)}</span>}
    </>
  );
}

function Staff({ queue: { activities: a, agents } }: { queue: Queue }) {
  const parts = [
    ["idle", a.idle],
    ["talking", a.talking + a.ringing],
    ["wrap_up", a.wrap_up],
    ["paused", agents.paused],
  ] as const;
  return (
    <span class="staff" title={parts.map(([what, count]) => `${states[what]} ${number(count)}`).join(" · ")}>
      {number(a.idle)}
      <span class="staff-bar">
        {parts.map(
          ([what, count]) => count > 0 && <span key={what} class={`tone-${looks[what].tone}`} style={{ flexGrow: count }} />,
        )}
      </span>
    </span>
  );
}
