import { MessageSquareQuote, SendHorizontal } from "lucide-preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { api, ok } from "../../api/client";
import { describe } from "../../api/problem";
import { DraftButton } from "../../assist/Draft";
import { number } from "../../i18n/format";
import type { Chat } from "../../live/chats";
import { amend, noteOn } from "../../live/notes";
import { send } from "../../live/outbox";
import { everything } from "../../records/Paged";
import { Button, useLoad } from "../../ui";
import { t } from "./chatStrings";

const longest = 10_000; // As the API has it.
// A Chinese input method gives 、 for the slash.
const command = /^[/、](.*)$/;

/** Adds text to a chat's draft, for the agent to look over and send. */
export function insert(chat: string, text: string) {
  amend(chat, { draft: [noteOn(chat).draft.trimEnd(), text].filter(Boolean).join("\n") });
  document.querySelector<HTMLElement>(".composer textarea")?.focus();
}

/** Safari ends a composition before the keydown that ended it, which it marks only by this code. */
const composing = (event: KeyboardEvent) => event.isComposing || event.keyCode === 229;

export function Composer({ chat, onWrite }: { chat: Chat; onWrite: () => void }) {
  const [box, list] = [useRef<HTMLTextAreaElement>(null), useId()];
  const [menu, setMenu] = useState<{ asked?: boolean; shut?: boolean; at: number }>({ at: 0 });
  const { draft } = noteOn(chat.id);
  const typed = menu.shut ? undefined : command.exec(draft)?.[1]?.trim().toLowerCase();
  const open = Boolean(menu.asked) || typed !== undefined;
  const replies = useLoad(
    (signal) => everything((page) => ok(api.GET("/v1/replies", { params: { query: { ...page, queue: chat.queue } }, signal }))),
    [chat.queue, open],
  );
  const found = open ? (replies.data ?? []).filter((r) => `${r.title} ${r.text}`.toLowerCase().includes(typed ?? "")) : [];
  const excess = Array.from(draft).length - longest;
  const sendable = draft.trim() !== "" && excess <= 0;

  // An agent who has just accepted the chat is about to write. One who is busy elsewhere on the page is left there.
  useLayoutEffect(() => {
    setMenu({ at: 0 });
    const idle = document.activeElement === document.body || document.activeElement?.closest(".chats");
    if (idle && matchMedia("(pointer: fine)").matches) box.current?.focus({ preventScroll: true });
  }, [chat.id, box]);
  useLayoutEffect(() => document.getElementById(`${list}-${menu.at}`)?.scrollIntoView({ block: "nearest" }), [list, menu.at]);

  function submit() {
    if (sendable) send(chat.id, draft.trim());
    setMenu({ at: 0 });
    box.current?.focus();
  }
  function choose(text: string) {
    if (typed !== undefined) amend(chat.id, { draft: "" });
    insert(chat.id, text);
    setMenu({ at: 0, shut: true });
  }
  function onKeyDown(event: KeyboardEvent) {
    if (composing(event) || event.altKey || event.shiftKey) return;
    const [reply, by] = [found[menu.at], { ArrowUp: -1, ArrowDown: 1 }[event.key]];
    if (event.key === "Enter" && reply) choose(reply.text);
    // A mistyped name of a reply is not for the customer.
    else if (event.key === "Enter" && typed === undefined) submit();
    else if (event.key === "Escape" && open) setMenu({ at: 0, shut: true });
    else if (by && reply) setMenu({ ...menu, at: (menu.at + by + found.length) % found.length });
    else if (event.key !== "Enter") return;
    event.preventDefault();
  }
  function onInput(text: string) {
    onWrite();
    amend(chat.id, { draft: text });
    setMenu({ at: 0, shut: menu.shut && command.test(text) });
  }
  function toggle() {
    setMenu({ at: 0, asked: !open, shut: open });
    box.current?.focus();
  }

  const lack = replies.error ? describe(replies.error) : replies.data?.length === 0 ? t.noReplies : replies.data && t.noSuchReply;
  return (
    <div class="composer">
      {open && (
        <fieldset class="replies" id={list} aria-label={t.replies}>
          {found.map((r, i) => (
            <button
              key={r.id}
              id={`${list}-${i}`}
              type="button"
              tabIndex={-1}
              aria-current={i === menu.at}
              onClick={() => choose(r.text)}
            >
              <strong class="clip">{r.title}</strong> <span class="clip muted small">{r.text}</span>
            </button>
          ))}
          <output class={found.length > 0 ? "unseen" : "hint"}>{found[menu.at]?.title ?? lack}</output>
        </fieldset>
      )}
      <textarea
        ref={box}
        dir="auto"
        aria-label={t.message}
        placeholder={t.placeholder}
        enterkeyhint="send"
        value={draft}
        onInput={(e) => onInput(e.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <div class="composer-tools">
        <Button compact kind="quiet" icon={MessageSquareQuote} aria-expanded={open} onClick={toggle}>
          {t.replies}
        </Button>
        <DraftButton key={chat.id} chat={chat} />
        <span class={excess > 0 ? "hint refused" : "hint keys clip"}>{excess > 0 ? t.tooLong(number(excess)) : t.keys}</span>
        <Button compact kind="primary" icon={SendHorizontal} aria-disabled={!sendable} onClick={submit}>
          {t.send}
        </Button>
      </div>
    </div>
  );
}
