import "./tickets.css";
import { Plus, RefreshCw, Ticket } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, ok, type Schema } from "../../api/client";
import type { PageDef } from "../../app/page";
import { go, href, route } from "../../app/route";
import { blank } from "../../i18n/format";
import { agents } from "../../live/floor";
import { ChoiceFilter, Filters, isFiltered, NoMatch, TextFilter } from "../../records/Filters";
import { Moment } from "../../records/Moment";
import { Paged, usePages } from "../../records/Paged";
import { t as shared } from "../../records/strings";
import { Button, Card, type Column, Empty, Page, Table } from "../../ui";
import { RaiseTicket, useDepartments } from "./RaiseTicket";
import { Status } from "./Status";
import { statuses, t } from "./strings";
import { TicketPage } from "./TicketPage";

export const ticketsPage: PageDef = {
  path: "tickets",
  title: () => t.title,
  icon: Ticket,
  group: "records",
  allowed: (who) => who.role !== "read_only",
  View: () => (route.value.rest ? <TicketPage key={route.value.rest} id={route.value.rest} /> : <List />),
};

function List() {
  const [raising, setRaising] = useState(false);
  const departments = useDepartments().data;
  const { customer, department, assignee, status } = route.value.query;
  const query = { customer, department, assignee, status: status as keyof typeof statuses | undefined, limit: 50 };
  const found = usePages(
    (cursor, signal) => ok(api.GET("/v1/tickets", { params: { query: { ...query, cursor } }, signal })),
    [query],
    15_000,
  );

  const columns: Column<Schema<"Ticket">>[] = [
    {
      title: t.subject,
      cell: (ticket) => (
        <>
          <a class="contact-link breaks" href={href("tickets", ticket.id, route.value.query)}>
            {ticket.subject}
          </a>
          <span class="aside">{ticket.customer}</span>
        </>
      ),
    },
    { title: t.status, cell: (ticket) => <Status of={ticket.status} /> },
    { title: t.department, cell: (ticket) => ticket.department, minor: true },
    { title: t.assignee, cell: (ticket) => ticket.assignee || blank, minor: true },
    { title: t.updated, cell: (ticket) => <Moment at={ticket.updated_at} />, minor: true },
  ];
  const empty = isFiltered() ? (
    <NoMatch />
  ) : (
    <Empty icon={Ticket} title={t.none}>
      {departments?.length === 0 ? t.noDepartments : t.noneHelp}
    </Empty>
  );
  const actions = (
    <>
      {Boolean(departments?.length) && (
        <Button kind="primary" icon={Plus} onClick={() => setRaising(true)}>
          {t.raise}
        </Button>
      )}
      <Button icon={RefreshCw} label={shared.refresh} onClick={found.reload} />
    </>
  );
  return (
    <Page title={t.title} actions={actions}>
      <Filters>
        <ChoiceFilter name="status" label={t.status} options={[["", t.anyStatus], ...Object.entries(statuses)]} />
        <ChoiceFilter
          name="department"
          label={t.department}
          options={[["", t.anyDepartment], ...(departments ?? []).map((d): [string, string] => [d, d])]}
        />
        <TextFilter name="assignee" label={t.assignee} placeholder={t.anyone} suggestions={agents.peek().keys()} />
        <TextFilter name="customer" label={t.customer} placeholder={t.customerHint} />
      </Filters>
      <Card flush>
        <Paged of={found}>
          {(rows) => <Table label={t.title} columns={columns} rows={rows} rowKey={(r) => r.id} empty={empty} />}
        </Paged>
      </Card>
      {raising && <RaiseTicket onRaised={(ticket) => go("tickets", ticket.id)} onClose={() => setRaising(false)} />}
    </Page>
  );
}
