// How a finding looks, wherever it is shown.
import { Angry, Ban, BellRing, Hourglass, type LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { Schema } from "../api/client";
import { href, route } from "../app/route";
import { blank, date, day, signed, timeWithSeconds } from "../i18n/format";
import { named } from "../i18n/strings";
import { now } from "../live/clock";
import { Badge, type Tone } from "../ui";
import { ruleNames, t, topicNames } from "./strings";

export type Found = Schema<"Found">;

export const topicName = (topic: string) => named(topicNames, topic);

const alertLooks = new Map<string, { tone: Tone; icon: LucideIcon }>([
  ["angry", { tone: "bad", icon: Angry }],
  ["forbidden", { tone: "bad", icon: Ban }],
  ["unanswered", { tone: "warn", icon: Hourglass }],
]);

export const lookOf = (rule: string) => alertLooks.get(rule) ?? { tone: "violet" as const, icon: BellRing };

export function AlertBadge({ rule }: { rule: string }) {
  return <Badge {...lookOf(rule)}>{named(ruleNames, rule)}</Badge>;
}

/** A mean nearer to zero than this is neither good nor bad. */
const neutral = 0.15;

export function Sentiment({ of }: { of?: number | null }) {
  if (of == null) return <>{blank}</>;
  return <span class={`toned tone-${of <= -neutral ? "bad" : of >= neutral ? "good" : "neutral"}`}>{signed(of)}</span>;
}

/** The rules that a message met, and its topic. */
export function Marks({ of: f }: { of: Found }) {
  return (
    <span class="marks">
      {f.rules?.map((rule) =>
        f.alerts?.includes(rule) ? (
          <AlertBadge key={rule} rule={rule} />
        ) : (
          <Badge key={rule} tone={rule === "courteous" ? "good" : "neutral"}>
            {named(ruleNames, rule)}
          </Badge>
        ),
      )}
      {f.from === "customer" && f.topic && <Badge tone="accent">{topicName(f.topic)}</Badge>}
      {f.late && <Badge>{t.late}</Badge>}
    </span>
  );
}

/** A time, with its date unless that is today. */
export const when = (at: string) => (day(at) === day(now.peek()) ? "" : `${date(at)} `) + timeWithSeconds(at);

/** Opens a conversation over the page, if there is one. */
export function ToConversation({ id, children }: { id?: string; children: ComponentChildren }) {
  const { page, rest, query } = route.value;
  return id ? (
    <a class="to-conversation" dir="auto" title={t.openConversation} href={href(page, rest, { ...query, conversation: id })}>
      {children}
    </a>
  ) : (
    <span class="to-conversation" dir="auto">
      {children}
    </span>
  );
}

/** Findings in a list, each of which opens its conversation. */
export function Examples({ of }: { of: Found[] }) {
  return (
    <ul class="findings">
      {of.map((f) => (
        <li key={f.id}>
          <div>
            <ToConversation id={f.contact}>{f.text || f.type}</ToConversation>
            <p class="hint">{[when(f.at), f.queue, f.agent].filter(Boolean).join(" · ")}</p>
          </div>
          <Marks of={f} />
        </li>
      ))}
    </ul>
  );
}
