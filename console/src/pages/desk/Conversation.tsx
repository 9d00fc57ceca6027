import { Check, Forward, X } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { api, ok } from "../../api/client";
import { Draft } from "../../assist/Draft";
import { assist } from "../../assist/status";
import { Bubble, Rating, Transcript } from "../../chat/Transcript";
import { common } from "../../i18n/common";
import { type Chat, chatsInDoubt, dismiss, finish, fromCustomer, isOffer, isOpen, revise } from "../../live/chats";
import { amend, noteOn, type Outgoing } from "../../live/notes";
import { settle, struggling } from "../../live/outbox";
import { anonymous, visitorOf } from "../../records/contact";
import { act, Button, confirm, Notice } from "../../ui";
import { t } from "./chatStrings";
import { Composer, insert } from "./Composer";
import { Transfer } from "./Transfer";
import { Codes } from "./WrapUp";

const isKnown = (chat: Chat) => Boolean(chat.customer) && chat.customer !== anonymous;

/** A name is only what the customer calls themselves, so it never stands in place of one that the site has vouched for. */
export const titleOf = (chat: Chat) => (isKnown(chat) ? chat.customer : chat.name || visitorOf(chat.key));

export function Conversation({ id, chat, onWrite }: { id: string; chat: Chat; onWrite: () => void }) {
  const [transferring, setTransferring] = useState("");
  const { outbox, job } = noteOn(chat.id);
  const about = [isKnown(chat) ? chat.name : t.unverified, chat.queue, chat.class !== "new" && chat.class, chat.gateway];
  useSeen(chat);

  function close() {
    const action = async () => {
      await ok(api.POST("/v1/chats/{id}/close", { params: { path: { id: chat.id } } }));
      if (!chat.wrap_up_codes?.length || chat.code) finish(chat.id);
    };
    const owed = outbox.length > 0 ? t.closeUnsent : chat.messages.at(-1)?.from === "customer" && t.closeUnanswered;
    if (owed) confirm({ title: t.closeTitle(titleOf(chat)), text: owed, submit: t.closeAnyway, action });
    else act(action);
  }

  return (
    <div class="conversation">
      <header class="heading">
        <div>
          <h2 class="clip">{titleOf(chat)}</h2>
          <p class="clip muted small">{about.filter(Boolean).join(" · ")}</p>
        </div>
        {isOpen(chat) && (
          <div class="row">
            <Button compact icon={Forward} label={t.transferTitle} onClick={() => setTransferring(chat.id)}>
              {t.transfer}
            </Button>
            <Button compact icon={X} onClick={close}>
              {t.close}
            </Button>
          </div>
        )}
        {chat.rating ? <Rating of={chat.rating} /> : null}
      </header>
      <Transcript key={chat.id} live of={chat.messages}>
        {outbox.map((m) => (
          <Unsent key={m.id} chat={chat} message={m} />
        ))}
      </Transcript>
      <footer class="stack">
        {chatsInDoubt.value && <Notice tone="warn">{t.inDoubt}</Notice>}
        {assist.value && job && isOpen(chat) && <Draft key={job} id={job} chat={chat} onEdit={(text) => insert(chat.id, text)} />}
        {isOpen(chat) ? (
          <Composer chat={chat} onWrite={onWrite} />
        ) : isOffer(chat) ? (
          <p class="muted">{t.offered}</p>
        ) : (
          <Over chat={chat} />
        )}
      </footer>
      {transferring === chat.id && isOpen(chat) && (
        <Transfer chat id={id} contactKey={chat.key} onSent={() => finish(chat.id)} onClose={() => setTransferring("")} />
      )}
    </div>
  );
}

/** Marks the chat's messages as read, once the tab is in sight. */
function useSeen(chat: Chat) {
  const [id, seen] = [chat.id, isOffer(chat) ? 0 : fromCustomer(chat).length];
  useEffect(() => {
    const mark = () => document.hidden || noteOn(id).seen === seen || amend(id, { seen });
    mark();
    document.addEventListener("visibilitychange", mark);
    return () => document.removeEventListener("visibilitychange", mark);
  }, [id, seen]);
}

function Unsent({ chat, message: { id, text, refusal } }: { chat: Chat; message: Outgoing }) {
  if (!refusal) return <Bubble from="unsent" text={text} note={struggling.value.has(chat.id) ? t.retrying : t.sending} />;
  function edit() {
    insert(chat.id, text);
    settle(chat.id, [id]);
  }
  const note = (
    <span role="alert">
      {t.refused(refusal)}
      {isOpen(chat) && (
        <Button compact onClick={edit}>
          {common.edit}
        </Button>
      )}
    </span>
  );
  return <Bubble from="refused" text={text} note={note} />;
}

function Over({ chat }: { chat: Chat }) {
  const ended = chat.state === "ended";
  const { draft } = noteOn(chat.id);
  const file = (code: string) =>
    ok(api.PUT("/v1/chats/{id}/code", { params: { path: { id: chat.id } }, body: { code } })).then(() =>
      revise(chat.id, { code }),
    );
  return (
    <>
      {draft && <p class="clip muted small">{t.draft(draft)}</p>}
      {ended && <Codes of={chat.wrap_up_codes} chosen={chat.code} file={file} />}
      <div class="heading">
        <output class="muted">{ended ? t.ended : t.gone}</output>
        <Button kind="primary" icon={Check} onClick={() => dismiss(chat.id)}>
          {t.done}
        </Button>
      </div>
    </>
  );
}
