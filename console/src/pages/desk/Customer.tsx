import { Plus } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, ok } from "../../api/client";
import { describe } from "../../api/problem";
import { href } from "../../app/route";
import { Help } from "../../assist/Help";
import { assist } from "../../assist/status";
import { Pages } from "../../chat/Pages";
import { common } from "../../i18n/common";
import { date } from "../../i18n/format";
import { type Chat, isOffer } from "../../live/chats";
import { Button, Card, useLoad } from "../../ui";
import { RaiseTicket, useDepartments } from "../tickets/RaiseTicket";
import { Status } from "../tickets/Status";
import { t as tickets } from "../tickets/strings";
import { Articles } from "./Articles";
import { CallerHistory } from "./CallerHistory";
import { Plugins } from "./Plugins";
import { t } from "./sideStrings";

export interface Subject {
  /** The contact's, or empty while there is none. */
  key: string;
  queue?: string;
  chat?: Chat;
  /** A call out, whose customer the API keeps back until they answer. */
  unanswered?: boolean;
}

/** All that helps with one contact. Each part loads by itself, so a slow or broken one holds up no other. */
export function Customer({ of }: { of: Subject }) {
  const known = of.key !== "" && !of.unanswered;
  const [raised, setRaised] = useState(0);
  const helps = assist.value && known && !(of.chat && isOffer(of.chat));
  const articles = <Articles chat={of.chat} />;
  return (
    <div class="stack">
      {of.chat && articles}
      {helps && <Help contactKey={of.key} call={!of.chat} onRaised={() => setRaised(raised + 1)} />}
      {known && <Plugins contactKey={of.key} queue={of.queue} />}
      <CallerHistory of={of} />
      {known && <Tickets key={raised} contactKey={of.key} />}
      <Pages of={of.chat?.pages} />
      {!of.chat && articles}
    </div>
  );
}

function Tickets({ contactKey }: { contactKey: string }) {
  const departments = useDepartments().data;
  return departments?.length ? <TicketList contactKey={contactKey} /> : null;
}

function TicketList({ contactKey }: { contactKey: string }) {
  const [raising, setRaising] = useState(false);
  const load = useLoad(
    (signal) => ok(api.GET("/v1/tickets", { params: { query: { contact: contactKey, limit: 8 } }, signal })),
    [],
  );
  const raise = (
    <Button compact icon={Plus} onClick={() => setRaising(true)}>
      {tickets.raise}
    </Button>
  );
  return (
    <Card flush title={tickets.title} actions={raise}>
      <ol class="earlier">
        {load.data?.items.map((ticket) => (
          <li key={ticket.id}>
            <div class="row">
              <a href={href("tickets", ticket.id)}>
                <strong>{ticket.subject}</strong>
              </a>
              <Status of={ticket.status} />
            </div>
            <p class="muted small">{[date(ticket.created_at), ticket.department, ticket.assignee].filter(Boolean).join(" · ")}</p>
          </li>
        ))}
      </ol>
      {!load.data?.items.length && (
        <p class="quiet-line">{load.error ? describe(load.error) : load.data ? t.noTickets : common.loading}</p>
      )}
      {raising && <RaiseTicket contactKey={contactKey} onRaised={load.reload} onClose={() => setRaising(false)} />}
    </Card>
  );
}
