import "./desk.css";
import { useComputed } from "@preact/signals";
import { Headset, UserX } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { api, ok } from "../../api/client";
import { me, worksDesk } from "../../api/identity";
import type { PageDef } from "../../app/page";
import { states } from "../../i18n/common";
import { attention } from "../../live/chats";
import { type Agent, agents, type Contact, contacts, site } from "../../live/floor";
import { callerOf } from "../../records/contact";
import { act, Button, Card, doing, Empty, Loading, looks, Notice, Page, Segmented } from "../../ui";
import { Call } from "./Call";
import { Chats, current } from "./Chats";
import { Customer, type Subject } from "./Customer";
import { t as side } from "./sideStrings";
import { StateBar } from "./StateBar";
import { t } from "./strings";
import { LastCall, WrapUp } from "./WrapUp";

export const deskPage: PageDef = {
  path: "desk",
  title: () => t.title,
  icon: Headset,
  group: "floor",
  allowed: worksDesk,
  count: () => attention.value.offers + attention.value.messages,
  View: Desk,
};

function Desk() {
  const id = me.value?.agent ?? "";
  const agent = useComputed(() => agents.value.get(me.value?.agent ?? "")).value;
  const contact = useComputed(() => contacts.value.get(agents.value.get(me.value?.agent ?? "")?.contact ?? "")).value;
  const tab = agent && [states[doing(agent).what], contact?.caller].filter(Boolean).join(" · ");
  return (
    <Page title={t.title} tab={tab} about={[id, agent?.queues.join(", ")].filter(Boolean).join(" · ")}>
      {agent ? (
        <Seat id={id} agent={agent} contact={contact} />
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

function Seat({ id, agent, contact }: { id: string; agent: Agent; contact?: Contact }) {
  // An ended contact leaves the stream. After a reload, its key still has the number.
  const answered = useRef<Contact>(undefined);
  if (contact && contact.key === agent.last_contact) answered.current = contact;
  const lastKey = agent.last_contact ?? "";
  const last = answered.current?.key === lastKey ? answered.current : { caller: callerOf(lastKey), caller_name: "", queue: "" };
  const wrapping = doing(agent).what === "wrap_up";
  const chat = current.value;

  const call: Subject = contact
    ? { key: contact.key, queue: contact.queue, unanswered: contact.outbound && !contact.answered_at }
    : { key: wrapping ? lastKey : "", queue: last.queue };
  // The side shows a new call's customer, until the agent turns from that call to a chat.
  const [turnedFrom, setTurnedFrom] = useState("");
  const aboutChat = chat && (!call.key || call.key === turnedFrom);
  const subject = aboutChat ? { key: chat.key, queue: chat.queue, chat } : call;

  return (
    <>
      {agent.queues.length === 0 && me.value?.role === "agent" && <Notice tone="warn">{t.noQueues}</Notice>}
      <StateBar id={id} agent={agent} />
      {agent.chats_off && agent.state === "ready" && <ChatsOff id={id} />}
      <div class="desk live">
        <div class="stack desk-work">
          {contact ? (
            <Call key={contact.key} id={id} contact={contact} />
          ) : wrapping ? (
            <WrapUp id={id} agent={agent} last={last} />
          ) : (
            !chat && <NoCall agent={agent} />
          )}
          {chat && <Chats key="chats" id={id} chat={chat} onUse={() => setTurnedFrom(call.key)} />}
          {!contact && !wrapping && lastKey && Boolean(agent.wrap_up_codes?.length) && (
            <LastCall id={id} agent={agent} last={last} />
          )}
        </div>
        <div class="stack desk-side">
          {chat && call.key && (
            <Segmented
              label={side.about}
              value={aboutChat ? "chat" : "call"}
              options={[
                { value: "call", label: side.theCall },
                { value: "chat", label: side.theChat },
              ]}
              onChange={(about) => setTurnedFrom(about === "chat" ? call.key : "")}
            />
          )}
          <Customer key={subject.key} of={subject} />
        </div>
      </div>
    </>
  );
}

function ChatsOff({ id }: { id: string }) {
  const resume = () => act(() => ok(api.PUT("/v1/agents/{id}/state", { params: { path: { id } }, body: { state: "ready" } })));
  return (
    <Notice
      tone="warn"
      actions={
        <Button compact onClick={resume}>
          {t.resumeChats}
        </Button>
      }
    >
      {t.chatsOff}
    </Notice>
  );
}

function NoCall({ agent }: { agent: Agent }) {
  const { what } = doing(agent);
  const [title, help] = agent.direct_calls
    ? [t.direct, t.directHelp]
    : what === "paused" || what === "offline"
      ? [t[what], t.notReadyHelp]
      : agent.capacity?.call === 0
        ? [t.idleForChats, t.chatsHelp]
        : [t.idle, agent.chat_capacity ? `${t.idleHelp} ${t.chatsHelp}` : t.idleHelp];
  return (
    <Card>
      <Empty icon={looks[what].icon} title={title}>
        {help}
      </Empty>
    </Card>
  );
}
