// How the wallboard and the list of agents both tell agents apart.
import "./team.css";
import { UserX } from "lucide-preact";
import { route, setQuery } from "../app/route";
import { common, states } from "../i18n/common";
import { number } from "../i18n/format";
import { AgentStatus, Badge, type Column, doing, looks, Since } from "../ui";
import { type Agent, agents } from "./floor";
import { chosenQueue } from "./Live";

export const standings = {
  absent: { tone: "bad", icon: UserX },
  idle: looks.idle,
  talking: looks.talking,
  wrap_up: looks.wrap_up,
  paused: looks.paused,
  offline: looks.offline,
} as const;
export type Standing = keyof typeof standings;
const order = Object.keys(standings) as Standing[];

/** A ring is too brief to count apart from the call, and a chat counts as one. */
export function standingOf(a: Agent): Standing {
  const { what } = doing(a);
  return a.absent ? "absent" : what === "ringing" || what === "chatting" ? "talking" : what;
}

/** The agents of the chosen queue. */
export function team(): Agent[] {
  const [all, queue] = [[...agents.value.values()], chosenQueue()];
  return queue ? all.filter((a) => a.queues.includes(queue)) : all;
}

const chosenStanding = () => order.find((s) => s === route.value.query.state);

export function inChosenStanding(list: Agent[]): Agent[] {
  const chosen = chosenStanding();
  return chosen ? list.filter((a) => standingOf(a) === chosen) : list;
}

/** Counts agents by what they are doing. Each count narrows the list to them. */
export function Standings({ of }: { of: Agent[] }) {
  const counts = new Map<Standing, number>();
  for (const standing of of.map(standingOf)) counts.set(standing, (counts.get(standing) ?? 0) + 1);
  const chosen = chosenStanding();
  return (
    <fieldset class="standings" aria-label={common.state}>
      {order.map((standing) => {
        const [{ tone, icon: Icon }, count] = [standings[standing], counts.get(standing) ?? 0];
        return (
          <button
            key={standing}
            type="button"
            class={`tone-${count ? tone : "neutral"}`}
            aria-pressed={standing === chosen}
            onClick={() => setQuery({ state: standing === chosen ? "" : standing })}
          >
            <Icon />
            <strong>{number(count)}</strong> {states[standing]}
          </button>
        );
      })}
    </fieldset>
  );
}

export function AgentStanding({ agent }: { agent: Agent }) {
  return agent.absent ? <Badge {...standings.absent}>{states.absent}</Badge> : <AgentStatus agent={agent} />;
}

/** An agent's state, and their time in it. */
export function standingColumns(stateWidth: string): Column<Agent>[] {
  return [
    {
      title: common.state,
      width: stateWidth,
      cell: (a) => <AgentStanding agent={a} />,
      sort: (a) => order.indexOf(standingOf(a)),
    },
    {
      title: common.duration,
      width: "5.25rem",
      numeric: true,
      cell: (a) => <Since at={doing(a).since} />,
      sort: (a) => -Date.parse(doing(a).since ?? "") || 0,
    },
  ];
}
