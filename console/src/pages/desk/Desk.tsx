import "./desk.css";
import { useComputed } from "@preact/signals";
import { Headset, UserX } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { me } from "../../api/identity";
import type { PageDef } from "../../app/page";
import { states } from "../../i18n/common";
import { type Agent, agents, type Contact, contacts, site } from "../../live/floor";
import { callerOf } from "../../records/contact";
import { Card, doing, Empty, Loading, looks, Notice, Page } from "../../ui";
import { Call } from "./Call";
import { CallerHistory } from "./CallerHistory";
import { StateBar } from "./StateBar";
import { t } from "./strings";
import { LastCall, WrapUp } from "./WrapUp";

export const deskPage: PageDef = {
  path: "desk",
  title: () => t.title,
  icon: Headset,
  group: "floor",
  allowed: (who) => Boolean(who.agent) && who.role !== "read_only",
  View: Desk,
};

function Desk() {
  const id = me.value?.agent ?? "";
  const agent = useComputed(() => agents.value.get(me.value?.agent ?? "")).value;
  return (
    <Page title={t.title} about={[id, agent?.queues.join(", ")].filter(Boolean).join(" · ")}>
      {agent ? (
        <Seat id={id} agent={agent} />
      ) : site.value ? (
        <Card>
          <Empty icon={UserX} title={t.noAgent}>
            {t.noAgentHelp(id)}
          </Empty>
        </Card>
      ) : (
        <Loading />
      )}
    </Page>
  );
}

function Seat({ id, agent }: { id: string; agent: Agent }) {
  const contact = useComputed(() => contacts.value.get(agents.value.get(id)?.contact ?? "")).value;
  // An ended contact leaves the stream. After a reload, its key still has the number.
  const answered = useRef<Contact>(undefined);
  if (contact && contact.key === agent.last_contact) answered.current = contact;
  const lastKey = agent.last_contact ?? "";
  const last = answered.current?.key === lastKey ? answered.current : { caller: callerOf(lastKey), caller_name: "" };
  const { what } = doing(agent);

  // Agents work in another tab, and watch this one's title.
  const tab = [states[what], contact?.caller, "Holdfast"].filter(Boolean).join(" · ");
  useEffect(() => void (document.title = tab), [tab]);

  return (
    <>
      {agent.queues.length === 0 && me.value?.role === "agent" && <Notice tone="warn">{t.noQueues}</Notice>}
      <StateBar id={id} agent={agent} />
      <div class="desk live">
        <div class="stack">
          {contact ? (
            <Call key={contact.key} id={id} contact={contact} />
          ) : what === "wrap_up" ? (
            <WrapUp id={id} agent={agent} last={last} />
          ) : (
            <>
              <NoCall agent={agent} />
              {lastKey && Boolean(agent.wrap_up_codes?.length) && <LastCall id={id} agent={agent} last={last} />}
            </>
          )}
        </div>
        <CallerHistory
          of={contact?.key ?? (what === "wrap_up" ? lastKey : "")}
          unanswered={Boolean(contact?.outbound && !contact.answered_at)}
        />
      </div>
    </>
  );
}

function NoCall({ agent }: { agent: Agent }) {
  const { what } = doing(agent);
  const [title, help] = agent.direct_calls
    ? [t.direct, t.directHelp]
    : what === "paused" || what === "offline"
      ? [t[what], t.notReadyHelp]
      : [t.idle, t.idleHelp];
  return (
    <Card>
      <Empty icon={looks[what].icon} title={title}>
        {help}
      </Empty>
    </Card>
  );
}
