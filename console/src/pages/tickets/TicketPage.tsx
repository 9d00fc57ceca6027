import { ArrowLeft, SearchX, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, ok, type Schema } from "../../api/client";
import { isAdmin, me, watches } from "../../api/identity";
import { Problem } from "../../api/problem";
import { go, href, route } from "../../app/route";
import { common } from "../../i18n/common";
import { dateTime } from "../../i18n/format";
import { agents } from "../../live/floor";
import { Options } from "../../live/Live";
import { everything } from "../../records/Paged";
import { Button, Card, confirm, Empty, Facts, Field, Loaded, Page, textIn, toast, useLoad, useSubmit } from "../../ui";
import { useDepartments } from "./RaiseTicket";
import { Status } from "./Status";
import { statuses, t } from "./strings";

type Ticket = Schema<"Ticket">;

/** One ticket. The address keeps the search that led to it. */
export function TicketPage({ id }: { id: string }) {
  const params = { path: { id } };
  const load = useLoad((signal) => ok(api.GET("/v1/tickets/{id}", { params, signal })), []);
  const remove = () =>
    confirm({
      title: t.removeTitle,
      text: t.removeHelp,
      submit: common.remove,
      action: () => ok(api.DELETE("/v1/tickets/{id}", { params })).then(() => go("tickets", "", route.value.query)),
    });
  const actions = (
    <>
      <a class="button" href={href("tickets", "", route.value.query)}>
        <ArrowLeft />
        {t.back}
      </a>
      {load.data && isAdmin(me.value) && <Button icon={Trash2} label={t.remove} onClick={remove} />}
    </>
  );
  return (
    <Page title={load.data?.subject ?? t.title} about={t.numbered(id)} actions={actions}>
      {load.error instanceof Problem && load.error.status === 404 ? (
        <Card>
          <Empty icon={SearchX} title={t.missing}>
            {t.missingHelp}
          </Empty>
        </Card>
      ) : (
        <Loaded of={load}>
          {(ticket) => (
            <div class="contact-page">
              <div class="stack">
                <Summary ticket={ticket} />
                <Comments id={id} />
              </div>
              <Handling ticket={ticket} onSaved={load.reload} />
            </div>
          )}
        </Loaded>
      )}
    </Page>
  );
}

function Summary({ ticket }: { ticket: Ticket }) {
  const { customer, contact } = ticket;
  return (
    <Card title={t.summary} actions={<Status of={ticket.status} />}>
      {ticket.description && <p class="prose">{ticket.description}</p>}
      <Facts
        items={[
          [t.customer, customer && <a href={href("tickets", "", { customer })}>{customer}</a>],
          [t.department, ticket.department],
          [t.assignee, ticket.assignee],
          [t.raisedBy, ticket.raised_by],
          [t.created, dateTime(ticket.created_at)],
          [common.queue, ticket.queue],
          [t.from, contact && watches(me.value) && <a href={href("history", contact)}>{t.seeContact}</a>],
        ]}
      />
    </Card>
  );
}

/** It sends only what the user has changed, so that a colleague's change to the rest stands. */
function Handling({ ticket, onSaved }: { ticket: Ticket; onSaved: () => void }) {
  const [changes, setChanges] = useState<Schema<"TicketChange">>({});
  const departments = new Set([...(useDepartments().data ?? []), ticket.department]);
  const self = me.value?.agent;
  const shown = { ...ticket, ...changes };
  const form = useSubmit(async () => {
    await ok(
      api.PUT("/v1/tickets/{id}", {
        params: { path: { id: ticket.id } },
        body: { ...changes, assignee: changes.assignee?.trim() },
      }),
    );
    toast(common.saved);
    setChanges({});
    onSaved();
  });
  return (
    <Card title={t.handling}>
      <form class="stack" onSubmit={form.onSubmit}>
        <Field label={t.status}>
          <select
            value={shown.status}
            onChange={(e) => setChanges({ ...changes, status: e.currentTarget.value as Ticket["status"] })}
          >
            {Object.entries(statuses).map(([code, name]) => (
              <option key={code} value={code}>
                {name}
              </option>
            ))}
          </select>
        </Field>
        <Field label={t.department}>
          <select value={shown.department} onChange={(e) => setChanges({ ...changes, department: e.currentTarget.value })}>
            <Options of={departments} />
          </select>
        </Field>
        <datalist id="assignees">
          <Options of={agents.peek().keys()} />
        </datalist>
        <Field label={t.assignee} hint={t.assigneeHelp}>
          <input
            list="assignees"
            autocomplete="off"
            spellcheck={false}
            placeholder={t.nobody}
            value={shown.assignee ?? ""}
            onInput={(e) => setChanges({ ...changes, assignee: e.currentTarget.value })}
          />
        </Field>
        {form.failure}
        <div class="row">
          <Button type="submit" kind="primary" aria-disabled={form.busy}>
            {common.save}
          </Button>
          {self && shown.assignee !== self && (
            <Button onClick={() => setChanges({ ...changes, assignee: self })}>{t.take}</Button>
          )}
        </div>
      </form>
    </Card>
  );
}

function Comments({ id }: { id: string }) {
  const path = { id };
  const [round, setRound] = useState(0);
  const load = useLoad(
    (signal) => everything((query) => ok(api.GET("/v1/tickets/{id}/comments", { params: { path, query }, signal }))),
    [round],
  );
  const form = useSubmit(async (data) => {
    await ok(api.POST("/v1/tickets/{id}/comments", { params: { path }, body: { text: textIn(data, "text") ?? "" } }));
    setRound(round + 1);
  });
  return (
    <Card title={t.comments}>
      <Loaded of={load}>
        {(comments) =>
          comments.length === 0 ? (
            <p class="muted">{t.noComments}</p>
          ) : (
            <ol class="comments stack">
              {comments.map((c) => (
                <li key={c.id}>
                  <p class="small">
                    <strong>{c.author}</strong> <span class="muted">{dateTime(c.at)}</span>
                  </p>
                  <p class="prose">{c.text}</p>
                </li>
              ))}
            </ol>
          )
        }
      </Loaded>
      <form key={round} class="comment-form" onSubmit={form.onSubmit}>
        <textarea name="text" required aria-label={t.comment} placeholder={t.commentHelp} />
        {form.failure}
        <Button type="submit" aria-disabled={form.busy}>
          {t.addComment}
        </Button>
      </form>
    </Card>
  );
}
