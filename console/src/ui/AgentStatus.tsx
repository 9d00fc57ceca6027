import { CircleCheck, CircleDashed, CirclePause, MessagesSquare, PencilLine, PhoneCall, PhoneIncoming } from "lucide-preact";
import type { Schema } from "../api/client";
import { states } from "../i18n/common";
import { blank, clock } from "../i18n/format";
import { now } from "../live/clock";
import { Badge } from "./layout";

type Agent = Pick<
  Schema<"Agent">,
  "state" | "reason" | "activity" | "state_since" | "activity_since" | "contact" | "direct_calls" | "chats"
>;

/** Each has a shape of its own, so that none is told by colour alone. */
export const looks = {
  talking: { tone: "accent", icon: PhoneCall },
  ringing: { tone: "accent", icon: PhoneIncoming },
  chatting: { tone: "accent", icon: MessagesSquare },
  wrap_up: { tone: "violet", icon: PencilLine },
  idle: { tone: "good", icon: CircleCheck },
  paused: { tone: "warn", icon: CirclePause },
  offline: { tone: "neutral", icon: CircleDashed },
} as const;

export type Doing = keyof typeof looks;

/** An agent's state and activity in one word, and when that began. A call outranks chats, and those their choice. */
export function doing(a: Agent): { what: Doing; since?: string } {
  if (a.direct_calls && !a.contact) return { what: "talking" }; // Nobody noted when it began.
  if (a.chats?.length && !a.contact && a.activity !== "wrap_up") return { what: "chatting", since: a.activity_since };
  if (a.activity && a.activity !== "idle") return { what: a.activity, since: a.activity_since };
  const since = Date.parse(a.activity_since ?? "") > Date.parse(a.state_since ?? "") ? a.activity_since : a.state_since;
  return a.state === "ready" ? { what: "idle", since } : { what: a.state ?? "offline", since };
}

export function AgentStatus({ agent }: { agent: Agent }) {
  const { what } = doing(agent);
  return (
    <Badge {...looks[what]}>
      {states[what]}
      {what === "chatting" && ` · ${agent.chats?.length}`}
      {what === "paused" && agent.reason && ` · ${agent.reason}`}
    </Badge>
  );
}

/** The time since a moment, ticking by the server's clock. */
export function Since({ at }: { at: string | number | undefined }) {
  return <>{at ? clock((now.value - new Date(at).getTime()) / 1000) : blank}</>;
}
