import { MailCheck } from "lucide-preact";
import { api, ok, type Schema } from "../../api/client";
import { href } from "../../app/route";
import { common } from "../../i18n/common";
import { named } from "../../i18n/strings";
import { Moment } from "../../records/Moment";
import { Paged, usePages } from "../../records/Paged";
import { Card, Empty, Table } from "../../ui";
import { sources, t } from "./strings";

const refresh = 5000;

export function Letters() {
  const letters = usePages(
    (cursor, signal) => ok(api.GET("/v1/analytics/dead-letters", { params: { query: { cursor } }, signal })),
    [],
    refresh,
  );
  return (
    <Card flush title={t.letters} about={t.lettersHelp}>
      <Paged of={letters}>{(rows) => <LetterTable rows={rows} />}</Paged>
    </Card>
  );
}

export function LetterTable({ rows }: { rows: Schema<"DeadLetter">[] }) {
  return (
    <Table
      label={t.letters}
      rows={rows}
      rowKey={(l) => l.id}
      empty={<Empty icon={MailCheck} title={t.noLetters} />}
      columns={[
        { title: t.received, cell: (l) => <Moment at={l.at} /> },
        { title: t.source, minor: true, cell: (l) => <span class="nowrap">{named(sources, l.source)}</span> },
        {
          title: common.reason,
          cell: (l) => (
            <>
              <span class="breaks">{l.reason}</span>
              <code class="aside">{l.excerpt || t.notJSON(l.bytes)}</code>
            </>
          ),
        },
        {
          title: t.event,
          minor: true,
          cell: (l) =>
            l.event && (
              <a class="mono" href={href("rules", "trace", { event: l.event })}>
                {l.event}
              </a>
            ),
        },
      ]}
    />
  );
}
