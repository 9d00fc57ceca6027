import { Route, SearchX } from "lucide-preact";
import { Alerts } from "../../analytics/Alerts";
import { Examples, type Found } from "../../analytics/marks";
import { t as shared } from "../../analytics/strings";
import { api, ok } from "../../api/client";
import { Problem } from "../../api/problem";
import { route } from "../../app/route";
import { dateTime } from "../../i18n/format";
import { TextFilter } from "../../records/Filters";
import { Card, Empty, Facts, Loaded, Notice, Table, useLoad } from "../../ui";
import { LetterTable } from "./Letters";
import { t } from "./strings";

export function Trace() {
  const id = route.value.query.event;
  return (
    <>
      <search class="trace-search">
        <TextFilter name="event" label={t.event} />
      </search>
      {id ? (
        <Produced key={id} id={id} />
      ) : (
        <Card>
          <Empty icon={Route} title={t.traceTitle}>
            {t.traceHelp}
          </Empty>
        </Card>
      )}
    </>
  );
}

function Produced({ id }: { id: string }) {
  const load = useLoad((signal) => ok(api.GET("/v1/analytics/events/{id}", { params: { path: { id } }, signal })), [id]);
  if (load.error instanceof Problem && load.error.status === 404) {
    return (
      <Card>
        <Empty icon={SearchX} title={t.nothing}>
          {t.nothingHelp}
        </Empty>
      </Card>
    );
  }
  return (
    <Loaded of={load}>
      {({ finding, minute, alerts, dead_letter: letter }) => (
        <>
          {finding && <Finding of={finding} minute={minute} />}
          {alerts.length > 0 && (
            <Card flush title={shared.alerts}>
              <Alerts brief of={alerts} onChanged={load.reload} />
            </Card>
          )}
          {letter && (
            <Card flush title={t.refused}>
              <LetterTable rows={[letter]} />
            </Card>
          )}
        </>
      )}
    </Loaded>
  );
}

function Finding({ of: f, minute }: { of: Found; minute?: string }) {
  return (
    <>
      <Card title={t.finding}>
        {f.late && <Notice tone="warn">{t.lateHelp}</Notice>}
        {f.erased && <Notice>{t.erasedHelp}</Notice>}
        <div class="card card-flush">
          <Examples of={[f]} />
        </div>
        <Facts
          items={[
            [t.type, <code key="">{f.type}</code>],
            [t.happened, dateTime(f.at)],
            [t.phrases, f.phrases?.join(", ")],
            [t.terms, f.terms?.join(", ")],
          ]}
        />
      </Card>
      <Card flush title={t.samples} about={minute && t.samplesHelp(dateTime(minute))}>
        <Table
          label={t.samples}
          rows={Object.entries(f.values ?? {})}
          rowKey={([metric]) => metric}
          empty={<Empty title={t.noSamples} />}
          columns={[
            { title: t.metric, cell: ([metric]) => <code>{metric}</code> },
            { title: t.value, numeric: true, cell: ([, value]) => Number(value.toFixed(3)) },
          ]}
        />
      </Card>
    </>
  );
}
