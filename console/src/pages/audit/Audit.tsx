import { RefreshCw, ScrollText } from "lucide-preact";
import { api, ok, type Schema } from "../../api/client";
import { isAdmin } from "../../api/identity";
import type { PageDef } from "../../app/page";
import { href, route } from "../../app/route";
import { roles } from "../../i18n/common";
import { timeZone } from "../../i18n/format";
import { named } from "../../i18n/strings";
import { site } from "../../live/floor";
import { ChoiceFilter, Filters, isFiltered, NoMatch, TextFilter } from "../../records/Filters";
import { Moment } from "../../records/Moment";
import { Paged, usePages } from "../../records/Paged";
import { period, PeriodFields } from "../../records/Period";
import { t as shared } from "../../records/strings";
import { Button, Card, type Column, Empty, Loading, Page, Table } from "../../ui";
import { actions, t } from "./strings";

export const auditPage: PageDef = {
  path: "audit",
  title: () => t.title,
  icon: ScrollText,
  group: "admin",
  allowed: isAdmin,
  View: () => (site.value ? <Audit /> : <Loading />), // It brings the time zone.
};

type Entry = Schema<"AuditEntry">;

const contactKey = /^([^:]*):[\da-f]{8}-[\da-f-]{27}(@\d+)?$/;

function Target({ of }: { of: string }) {
  const caller = contactKey.exec(of)?.[1];
  return caller === undefined ? <span class="breaks">{of}</span> : <a href={href("history", of)}>{t.callOf(caller)}</a>;
}

function spell(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(spell).join(", ")}]`;
  if (typeof value !== "object" || value === null) return String(value);
  return `{${pairs(value)}}`;
}
const pairs = (detail: object) =>
  Object.entries(detail)
    .flatMap(([key, value]) => (value === "" ? [] : `${key}: ${spell(value)}`))
    .join(", ");

function Audit() {
  const { actor, action, target } = route.value.query;
  const query = { ...period("any"), actor, action, target, limit: 100 };
  const log = usePages(
    (cursor, signal) => ok(api.GET("/v1/audit", { params: { query: { ...query, cursor } }, signal })),
    [query],
  );

  const columns: Column<Entry>[] = [
    {
      title: t.when,
      cell: (e) => <Moment at={e.time} />,
      minor: true,
    },
    {
      title: t.who,
      cell: (e) => (
        <>
          {e.actor}
          <span class="aside">{named(roles, e.role)}</span>
          <span class="aside phone-only">
            <Moment at={e.time} />
          </span>
        </>
      ),
    },
    {
      title: t.action,
      cell: (e) => (
        <>
          {named(actions, e.action)}
          <span class="aside phone-only">
            <Target of={e.target} />
          </span>
          <span class="aside">{pairs(e.detail ?? {})}</span>
        </>
      ),
    },
    { title: t.target, cell: (e) => <Target of={e.target} />, minor: true },
  ];
  const empty = isFiltered() ? (
    <NoMatch>{t.noMatchHelp}</NoMatch>
  ) : (
    <Empty icon={ScrollText} title={t.none}>
      {t.noneHelp}
    </Empty>
  );
  return (
    <Page
      title={t.title}
      about={shared.zone(timeZone.value)}
      actions={<Button icon={RefreshCw} label={shared.refresh} onClick={log.reload} />}
    >
      <Filters>
        <TextFilter name="actor" label={t.who} placeholder={t.anyone} />
        <ChoiceFilter name="action" label={t.action} options={[["", t.anyAction], ...Object.entries(actions)]} />
        <TextFilter name="target" label={t.target} placeholder={t.targetHint} />
        <PeriodFields usual="any" />
      </Filters>
      <Card flush>
        <Paged of={log}>
          {(entries) => (
            <Table
              label={t.title}
              columns={columns}
              rows={entries.map((e, n) => ({ ...e, n }))}
              rowKey={(e) => String(e.n)}
              empty={empty}
            />
          )}
        </Paged>
      </Card>
    </Page>
  );
}
