import { useState } from "preact/hooks";
import { api, ok } from "../../api/client";
import type { Job } from "../../assist/status";
import { kinds } from "../../assist/strings";
import { common } from "../../i18n/common";
import { number, timeWithSeconds } from "../../i18n/format";
import { Paged, usePages } from "../../records/Paged";
import { Badge, Card, Empty, Segmented, Table } from "../../ui";
import { money, tokensOf } from "./spend";
import { states, t } from "./strings";

const tones = { submitted: "neutral", running: "accent", succeeded: "good", failed: "bad" } as const;

export function Jobs({ refresh }: { refresh: number }) {
  const [kind, setKind] = useState<Job["kind"] | "">("");
  const jobs = usePages(
    (cursor, signal) =>
      ok(api.GET("/v1/assist/jobs", { params: { query: { cursor, limit: 50, kind: kind || undefined } }, signal })),
    [kind],
    refresh,
  );
  const options = (["", "reply", "summary", "ticket"] as const).map((value) => ({
    value,
    label: value ? kinds[value] : t.anyKind,
  }));
  return (
    <Card
      flush
      title={t.jobs}
      about={t.jobsHelp}
      actions={<Segmented label={t.kind} value={kind} options={options} onChange={setKind} />}
    >
      <Paged of={jobs}>
        {(rows) => (
          <Table
            label={t.jobs}
            rows={rows}
            rowKey={(job) => job.id}
            empty={<Empty title={t.noJobs} />}
            columns={[
              { title: t.when, cell: (job) => timeWithSeconds(job.submitted_at) },
              { title: t.kind, cell: (job) => kinds[job.kind] },
              { title: t.who, minor: true, cell: (job) => job.submitted_by },
              { title: common.state, cell: (job) => <State of={job} /> },
              { title: t.tokens, numeric: true, cell: (job) => number(tokensOf(job.usage)) },
              { title: t.cost, numeric: true, minor: true, cell: (job) => money(job.usage.cost) },
              { title: t.savedTokens, numeric: true, minor: true, cell: (job) => number(tokensOf(job.saved)) },
              { title: t.savedCost, numeric: true, minor: true, cell: (job) => money(job.saved.cost) },
              { title: t.trace, minor: true, cell: (job) => <code>{job.trace_id}</code> },
            ]}
          />
        )}
      </Paged>
    </Card>
  );
}

function State({ of: job }: { of: Job }) {
  return (
    <>
      <Badge tone={tones[job.state]}>{states[job.state]}</Badge>
      {job.error && <p class="hint">{job.error}</p>}
    </>
  );
}
