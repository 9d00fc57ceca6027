// The figures that reception and scorecards both show, each defined once.
import type { ComponentChildren } from "preact";
import type { Schema } from "../api/client";
import { t as words } from "../chat/strings";
import { common } from "../i18n/common";
import { clock, number, whole } from "../i18n/format";
import type { Column } from "../ui";
import { Sentiment } from "./marks";
import { ruleNames, t } from "./strings";

export type Figures = Schema<"ServiceFigures">;

export interface Figure {
  title: string;
  of: (f: Figures) => number | null;
  show: (value: number | null) => ComponentChildren;
}

const figure = (title: string, of: Figure["of"], show: Figure["show"] = number): Figure => ({ title, of, show });

const met = (rule: "angry" | "forbidden") =>
  figure(
    t[rule],
    (f) => f.rules[rule]?.count ?? (f.customer_messages || f.replies ? 0 : null),
    (n) => (n ? <strong class="toned tone-bad">{number(n)}</strong> : <span class="muted">{number(n)}</span>),
  );

export const figures = () => ({
  answered: figure(t.answered, (f) => f.answered),
  abandoned: figure(common.abandoned, (f) => f.abandoned),
  missed: figure(t.missed, (f) => f.missed),
  wait: figure(common.speedOfAnswer, (f) => f.wait_seconds, clock),
  handle: figure(t.handleTime, (f) => f.handle_seconds, clock),
  replies: figure(t.replies, (f) => f.replies),
  reply: figure(t.replyTime, (f) => f.reply_seconds, clock),
  slowest: figure(t.slowestReply, (f) => (f.replies ? f.slowest_reply_seconds : null), clock),
  quality: figure(t.quality, (f) => f.quality, whole),
  sentiment: figure(
    t.sentiment,
    (f) => f.sentiment,
    (value) => <Sentiment of={value} />,
  ),
  rating: figure(words.rating, (f) => f.rating),
  angry: met("angry"),
  forbidden: met("forbidden"),
  sales: figure(ruleNames.sales_after_chat, (f) => f.rules.sales_after_chat?.sum ?? null, whole),
});

/** A figure's column. What has no value sorts last, largest first. */
export function column({ title, of, show }: Figure, more?: { minor?: boolean; total?: Figures }): Column<Figures> {
  const total = more?.total && show(of(more.total));
  return { title, numeric: true, minor: more?.minor, total, cell: (f) => show(of(f)), sort: (f) => of(f) ?? -Number.MAX_VALUE };
}
