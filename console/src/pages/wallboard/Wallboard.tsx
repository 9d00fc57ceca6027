import "./wallboard.css";
import "./wall.css";
import { LayoutDashboard, Maximize, Minimize } from "lucide-preact";
import { watches } from "../../api/identity";
import { LiveMark } from "../../app/Connection";
import type { PageDef } from "../../app/page";
import { date, time, timeZone } from "../../i18n/format";
import { now } from "../../live/floor";
import { chosenQueue, Live, QueueFilter } from "../../live/Live";
import { Button, Page } from "../../ui";
import { Alerts } from "./Alerts";
import { Charts } from "./Charts";
import { Headline } from "./Headline";
import { QueueTable } from "./QueueTable";
import { t } from "./strings";
import { Team } from "./Team";
import { enterWall, leaveWall, onWall, useWall } from "./wall";

export const wallboardPage: PageDef = {
  path: "wallboard",
  title: () => t.title,
  icon: LayoutDashboard,
  group: "floor",
  allowed: watches,
  View: Wallboard,
};

function Wallboard() {
  useWall();
  return (
    <Page title={t.title} about={<Clock />} actions={<Controls />}>
      <Live>
        <Headline />
        <Alerts />
        <div class="board">
          <QueueTable />
          <Charts />
          <Team />
        </div>
      </Live>
    </Page>
  );
}

function Clock() {
  return (
    <>{[onWall() && chosenQueue(), date(now.value), time(now.value), !onWall() && timeZone.value].filter(Boolean).join(" · ")}</>
  );
}

function Controls() {
  return onWall() ? (
    <>
      <LiveMark />
      <Button kind="quiet" icon={Minimize} label={t.leaveWall} onClick={leaveWall} />
    </>
  ) : (
    <>
      <QueueFilter />
      <Button icon={Maximize} onClick={enterWall}>
        {t.wall}
      </Button>
    </>
  );
}
