import "./reports.css";
import { ChartColumn, Download, RefreshCw } from "lucide-preact";
import { useState } from "preact/hooks";
import { link } from "../../api/client";
import { watches } from "../../api/identity";
import type { PageDef } from "../../app/page";
import { go, route } from "../../app/route";
import { t as words } from "../../chat/strings";
import { timeZone } from "../../i18n/format";
import { site } from "../../live/floor";
import { ChoiceFilter, chosenMedium, Filters, QueueFilter } from "../../records/Filters";
import { type Period, period, PeriodFields } from "../../records/Period";
import { t as shared } from "../../records/strings";
import { Button, Loading, Page, Segmented } from "../../ui";
import { ByAgent } from "./ByAgent";
import { ByInterval, intervalFor } from "./ByInterval";
import { ByQueue } from "./ByQueue";
import { t } from "./strings";
import { Unreturned } from "./Unreturned";

export const reportsPage: PageDef = {
  path: "reports",
  title: () => t.title,
  icon: ChartColumn,
  group: "records",
  allowed: watches,
  View: () => (site.value ? <Reports /> : <Loading />), // It brings the time zone.
};

export interface ReportProps {
  query: Period & { queue?: string; medium?: "call" | "chat" };
  /** A report loads again when any of these changes. */
  inputs: unknown[];
}

const reports = { queues: ByQueue, agents: ByAgent, intervals: ByInterval, unreturned: Unreturned };
type Name = keyof typeof reports;

function Reports() {
  const [round, setRound] = useState(0);
  const names = Object.keys(reports) as Name[];
  const name = names.find((n) => n === route.value.rest) ?? "queues";
  const Report = reports[name];
  const usual = name === "unreturned" ? "week" : "today"; // Last night's callers are still owed a call.
  const days = period(usual);
  const { queue } = route.value.query;
  const medium = name === "unreturned" ? undefined : chosenMedium();
  const interval = name === "intervals" ? intervalFor(days) : undefined;

  const actions = (
    <>
      <a class="button" download href={link(`/v1/reports/${name}.csv`, { ...days, queue, medium, interval })}>
        <Download />
        {t.csv}
      </a>
      <a class="button" download href={link("/v1/reports/calls", { ...days, queue })} title={t.callsFileHelp}>
        <Download />
        {t.callsFile}
      </a>
      <Button icon={RefreshCw} label={shared.refresh} onClick={() => setRound(round + 1)} />
    </>
  );
  return (
    <Page title={t.title} about={shared.zone(timeZone.value)} actions={actions}>
      <div class="report-tabs">
        <Segmented
          label={t.report}
          value={name}
          options={names.map((value) => ({ value, label: t[value] }))}
          onChange={(next) => go("reports", next, route.value.query)}
        />
      </div>
      <Filters>
        <PeriodFields usual={usual} />
        {name !== "unreturned" && (
          <ChoiceFilter
            name="medium"
            label={words.medium}
            options={[
              ["", words.calls],
              ["chat", words.chats],
            ]}
          />
        )}
        <QueueFilter />
        {interval && (
          <ChoiceFilter
            name="interval"
            label={t.interval}
            options={[
              ["", t.automatic],
              ["15m", t.minutes(15)],
              ["30m", t.minutes(30)],
              ["1h", t.minutes(60)],
              ["day", t.day],
            ]}
          />
        )}
      </Filters>
      <Report key={medium} query={{ ...days, queue, medium }} inputs={[days.from, days.to, queue, medium, interval, round]} />
    </Page>
  );
}
