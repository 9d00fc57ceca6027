import "./chats.css";
import { computed, signal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import { api, ok } from "../../api/client";
import { t as words } from "../../chat/strings";
import { clock } from "../../i18n/format";
import { type Chat, chats, isOffer, isOpen, unread } from "../../live/chats";
import { now } from "../../live/clock";
import { noteOn } from "../../live/notes";
import { act, Button, Since } from "../../ui";
import { t } from "./chatStrings";
import { Conversation, titleOf } from "./Conversation";

const wanted = signal("");

// Offers come last, so that a new one moves nothing under the pointer.
const listed = computed(() => [...chats.value.values()].sort((a, b) => Number(isOffer(a)) - Number(isOffer(b))));

/** The chat in view. A new one never takes the place of one that the agent may be typing in. */
export const current = computed(() => chats.value.get(wanted.value) ?? listed.value[0]);

/** The agent's chats and offers, and the one in view. `onUse` is told when they turn to one. */
export function Chats({ id, chat, onUse }: { id: string; chat: Chat; onUse: () => void }) {
  function show(other: Chat) {
    wanted.value = other.id;
    onUse();
  }
  // On the whole page, since an offer or an ended chat has nothing that keeps the focus.
  useLayoutEffect(() => {
    function step(event: KeyboardEvent) {
      const by = event.altKey && !document.querySelector("dialog") && { ArrowUp: -1, ArrowDown: 1 }[event.key];
      const next = by && listed.value.at((listed.value.indexOf(chat) + by) % listed.value.length);
      if (!next) return;
      event.preventDefault();
      show(next);
    }
    addEventListener("keydown", step);
    return () => removeEventListener("keydown", step);
  });
  return (
    <section class="card chats" aria-label={words.chats}>
      <ul class="chat-list">
        {listed.value.map((c) => (
          <Item key={c.id} chat={c} shown={c === chat} onShow={() => show(c)} />
        ))}
      </ul>
      <Conversation id={id} chat={chat} onWrite={() => show(chat)} />
    </section>
  );
}

function Item({ chat, shown, onShow }: { chat: Chat; shown: boolean; onShow: () => void }) {
  const params = { path: { id: chat.id } };
  const [last, count, { draft, outbox }] = [chat.messages.at(-1), unread(chat), noteOn(chat.id)];
  const refused = outbox.some((m) => m.refusal);
  function accept() {
    onShow();
    act(() => ok(api.POST("/v1/chats/{id}/accept", { params })));
  }
  function turnTo() {
    onShow();
    // On a phone this would raise the keyboard over the messages.
    if (matchMedia("(pointer: fine)").matches) document.querySelector<HTMLElement>(".composer textarea")?.focus();
  }
  return (
    <li class={isOffer(chat) ? "offer" : isOpen(chat) ? undefined : "over"}>
      <button type="button" class="chat-item" aria-current={shown} onClick={turnTo}>
        <strong class="clip">{titleOf(chat)}</strong>
        <span class="muted small">
          {isOffer(chat) ? (
            <Left until={chat.offer_expires_at} />
          ) : isOpen(chat) ? (
            last?.from === "customer" && <Since at={last.at} />
          ) : (
            t.over
          )}
        </span>
        <span class="clip muted small">
          {refused ? (
            <em class="refused">{t.notSent}</em>
          ) : draft && !shown && count === 0 ? (
            <em>{t.draft(draft)}</em>
          ) : (
            (last?.text ?? chat.queue)
          )}
        </span>
        {count > 0 && !isOffer(chat) && (
          <span class="count">
            {count}
            <span class="unseen"> {t.unread}</span>
          </span>
        )}
      </button>
      {isOffer(chat) && (
        <div class="offer-buttons">
          <Button compact kind="primary" onClick={accept}>
            {t.accept}
          </Button>
          <Button compact onClick={() => act(() => ok(api.POST("/v1/chats/{id}/decline", { params })))}>
            {t.decline}
          </Button>
        </div>
      )}
    </li>
  );
}

function Left({ until = "" }: { until?: string }) {
  return <>{t.left(clock((Date.parse(until) - now.value) / 1000 || 0))}</>;
}
