import { Users } from "lucide-preact";
import { common } from "../../i18n/common";
import type { Agent } from "../../live/floor";
import { inChosenStanding, standingColumns, standingOf, Standings, team } from "../../live/team";
import { Card, Empty, Table } from "../../ui";
import { t } from "./strings";
import { onWall, turning } from "./wall";

const rowsOnWall = 10;

/** The absent come first and the offline last. The rest keep their places, so the list does not dance. */
function ordered(list: Agent[]): Agent[] {
  const band = (a: Agent) => (a.absent ? 0 : standingOf(a) === "offline" ? 2 : 1);
  return [0, 1, 2].flatMap((n) => list.filter((a) => band(a) === n));
}

export function Team() {
  const all = team();
  const listed = ordered(inChosenStanding(all));
  const { shown, place } = onWall()
    ? turning(
        listed.filter((a) => standingOf(a) !== "offline"),
        rowsOnWall,
      )
    : { shown: listed };
  return (
    <div class="board-team">
      <Card flush>
        <Standings of={all} />
        <Table
          windowed
          label={t.agents}
          rows={shown}
          rowKey={(a) => a.id}
          rowClass={(a) => (a.absent ? "trouble" : undefined)}
          empty={<Empty icon={Users} title={all.length > 0 ? t.nobodyHere : t.noAgents} />}
          columns={[
            {
              title: place ? `${common.agent} ${place}` : common.agent,
              cell: (a) => <span title={a.id}>{a.id}</span>,
              sort: (a) => a.id,
            },
            ...standingColumns("9.75rem"),
          ]}
        />
      </Card>
    </div>
  );
}
