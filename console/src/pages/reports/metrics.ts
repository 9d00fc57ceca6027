// Each figure once: its name, its meaning and how it is shown. Tables, headlines and the glossary all come from here.
import type { Schema } from "../../api/client";
import { t as words } from "../../chat/strings";
import { common, states } from "../../i18n/common";
import { clock, number, percent } from "../../i18n/format";
import { named } from "../../i18n/strings";
import { chosenMedium } from "../../records/Filters";
import type { Column } from "../../ui";
import { definitions, meanings, names } from "./strings";

export interface Metric<Row> {
  name: string;
  meaning: string;
  of: (row: Row) => number | undefined;
  format: (value: number | undefined) => string;
  /** Left out of a table at phone width. */
  minor: boolean;
}

export type CallFigures = Omit<Schema<"QueueRow">, "queue" | "target_seconds">;
export type AgentFigures = Schema<"AgentRow">;

/** To the nearest second, where a running clock rounds down. */
export const length = (seconds: number | undefined) => clock(seconds && Math.round(seconds));

function metric<Row>(
  name: string,
  meaning: string,
  of: Metric<Row>["of"],
  format: Metric<Row>["format"],
  minor = false,
): Metric<Row> {
  return { name, meaning, of, format, minor };
}

export const ofChats = () => chosenMedium() === "chat";

/** What only chats have. */
function replyMetrics<Row extends Pick<CallFigures, "first_reply_seconds" | "reply_seconds" | "rating">>() {
  const m = metric<Row>;
  return {
    firstReply: m(names.firstReply, meanings.firstReply, (r) => r.first_reply_seconds, length),
    reply: m(names.reply, meanings.reply, (r) => r.reply_seconds, length, true),
    rating: m(words.rating, meanings.rating, (r) => r.rating, number, true),
  };
}

/** A report's metrics by name, those that its table has, and those that head it. */
export function queueMetrics(definition: string) {
  const m = callMetrics(definition);
  if (!ofChats())
    return { m, listed: m, headlines: [m.offered, m.answered, m.serviceLevel, m.abandonment, m.speedOfAnswer, m.handleTime] };
  const { offered, answered, serviceLevel } = m;
  const replies = replyMetrics<CallFigures>();
  const selfServed = metric<CallFigures>(names.selfServed, meanings.selfServed, (r) => r.self_served, number, true);
  return {
    m,
    listed: {
      offered,
      answered,
      abandoned: { ...m.abandoned, meaning: meanings.left, minor: true },
      selfServed,
      serviceLevel,
      ...replies,
      handleTime: { ...m.handleTime, meaning: meanings.chatTime },
    },
    headlines: [offered, answered, serviceLevel, ...Object.values(replies)],
  };
}

export function staffMetrics() {
  const m = agentMetrics();
  if (!ofChats()) return { listed: m, headlines: [m.handled, m.missed, m.handleTime, m.occupancy] };
  const handled = { ...m.handled, meaning: meanings.chatsHandled };
  const missed = { ...m.missed, name: names.missedOffers, meaning: meanings.missedOffers };
  const replies = replyMetrics<AgentFigures>();
  return {
    listed: { handled, missed, ...replies, handleTime: { ...m.handleTime, meaning: meanings.chatTime }, loggedIn: m.loggedIn },
    headlines: [handled, missed, ...Object.values(replies)],
  };
}

function callMetrics(definition: string) {
  const m = metric<CallFigures>;
  return {
    offered: m(common.offered, meanings.offered, (r) => r.offered, number),
    answered: m(common.answered, meanings.answered, (r) => r.answered, number, true),
    abandoned: m(common.abandoned, meanings.abandoned, (r) => r.abandoned, number),
    other: m(names.other, meanings.other, (r) => r.offered - r.answered - r.abandoned, number, true),
    serviceLevel: m(common.serviceLevel, named(definitions, definition), (r) => r.service_level, percent),
    abandonment: m(common.abandonment, meanings.abandonment, (r) => r.abandonment, percent, true),
    speedOfAnswer: m(common.speedOfAnswer, meanings.speedOfAnswer, (r) => r.answer_seconds, length, true),
    longestWait: m(
      common.longestWait,
      meanings.longestWait,
      (r) => (r.answered + r.abandoned > 0 ? r.longest_wait_seconds : undefined),
      length,
      true,
    ),
    handleTime: m(names.handleTime, meanings.handleTime, (r) => r.handle_seconds, length, true),
  };
}

function agentMetrics() {
  const m = metric<AgentFigures>;
  const mean = (total: (row: AgentFigures) => number) => (r: AgentFigures) => (r.handled > 0 ? total(r) / r.handled : undefined);
  return {
    handled: m(names.handled, meanings.handled, (r) => r.handled, number),
    missed: m(names.missed, meanings.missed, (r) => r.missed_rings, number, true),
    handleTime: m(names.handleTime, meanings.handleTime, (r) => r.handle_seconds, length),
    talk: m(
      names.talk,
      meanings.talk,
      mean((r) => r.talk_seconds),
      length,
      true,
    ),
    hold: m(
      names.hold,
      meanings.hold,
      mean((r) => r.hold_seconds),
      length,
      true,
    ),
    wrapUp: m(
      states.wrap_up,
      meanings.wrapUp,
      mean((r) => r.wrap_up_seconds),
      length,
      true,
    ),
    loggedIn: m(names.loggedIn, meanings.loggedIn, (r) => r.time.ready_seconds + r.time.paused_seconds, length, true),
    paused: m(states.paused, meanings.paused, (r) => r.time.paused_seconds, length, true),
    occupancy: m(names.occupancy, meanings.occupancy, (r) => r.time.occupancy, percent),
  };
}

export function columnsOf<Row>(metrics: Record<string, Metric<Row>>, total: Row): Column<Row>[] {
  return Object.values(metrics).map(({ name, of, format, minor }) => ({
    title: name,
    cell: (row) => format(of(row)),
    sort: (row) => of(row) ?? -1,
    total: format(of(total)),
    numeric: true,
    minor,
  }));
}
