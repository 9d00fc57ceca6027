import type { Conversation } from "./conversation.ts";
import { button, icon, make, named, show } from "./dom.ts";
import { ending } from "./ending.ts";
import type { Saved } from "./saved.ts";
import { transcript } from "./transcript.ts";
import type { Words } from "./words.ts";

const longestMessage = 10_000;

/** Draws the launcher and its panel into the root, and keeps them in step with the conversation. */
export function panel(root: ShadowRoot, chat: Conversation, [lang, words]: [string, Words], wasOpen: Saved<boolean>) {
  const title = chat.welcome.title || words.title;
  // On a phone it would cover the page that the visitor has just asked for.
  let open = wasOpen.get() && matchMedia("(min-width: 481px)").matches;
  let confirming = false;

  const badge = make("span", "badge");
  const launcher = button("launcher", icon("chat"), () => toggle(true));
  launcher.append(badge);

  const status = Object.assign(make("p"), { role: "status" });
  const end = button("quiet", words.end, () => confirm(true));
  const minimise = named(
    button("quiet", icon("down"), () => toggle(false)),
    words.minimise,
  );
  const header = make("header", "", make("div", "", make("h2", "", title), status), end, minimise);

  const stay = button("plain", words.no, () => confirm(false));
  const leave = button("primary", words.yes, () => {
    confirm(false);
    void chat.act({ type: "close" });
  });
  const question = named(make("div", "question", make("span", "", words.sure), stay, leave), words.sure, "group");

  const log = transcript(chat, words, lang);
  const trouble = Object.assign(make("p", "trouble"), { role: "alert" });
  const person = button("plain person", words.person, () => {
    field.focus();
    void chat.act({ type: "person" });
  });

  const field = named(make("textarea"), words.message);
  Object.assign(field, { placeholder: words.placeholder, rows: 1, maxLength: longestMessage, enterKeyHint: "send", dir: "auto" });
  const send = named(make("button", "primary", icon("send")), words.send);
  const composer = make("form", "composer", field, send);
  const after = ending(chat, words, () => {
    field.value = [chat.restart(), field.value].filter(Boolean).join("\n").slice(0, longestMessage);
    draw();
    focus();
  });

  const dialog = make("section", "panel", header, question, log.element, trouble, person, composer, after.element);
  const frame = Object.assign(make("div", "frame", launcher, named(dialog, title, "dialog")), { lang });
  root.append(frame);

  field.oninput = draw;
  field.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || composing(event)) return;
    event.preventDefault();
    composer.requestSubmit();
  };
  composer.onsubmit = (event) => {
    event.preventDefault();
    const text = field.value.trim();
    field.value = "";
    if (text) chat.say(text);
    field.focus();
  };
  dialog.onkeydown = (event) => {
    if (event.key === "Escape" && !composing(event)) (confirming ? confirm : toggle)(false);
  };
  // The page cannot see that a field has the focus, and would take letters for its shortcuts.
  for (const type of ["keydown", "keyup", "keypress"]) dialog.addEventListener(type, (event) => event.stopPropagation());

  function focus() {
    if (!open) launcher.focus();
    else if (!composer.hidden) field.focus();
    else if (chat.standing) after.focus();
    else minimise.focus();
  }

  function toggle(next: boolean) {
    wasOpen.set((open = next));
    if (open) chat.refresh().catch(() => {}); // The hours stay as last seen.
    draw();
    focus();
  }

  function confirm(next: boolean) {
    confirming = next;
    draw();
    (next ? stay : field).focus();
  }

  function draw() {
    const { standing, troubles } = chat;
    const state = standing?.state ?? "ended";
    const focused = root.activeElement;
    if (open && !document.hidden) chat.markSeen();
    const unread = Math.max(0, chat.replies - chat.kept.seen);
    show(badge, unread ? String(unread) : "");
    named(launcher, words.launch(unread)).hidden = open;
    dialog.hidden = !open;

    show(
      status,
      { bot: words.withBot, waiting: words.position(standing?.position ?? 1), talking: words.talking, ended: "" }[state],
    );
    const why = troubles.sending ?? troubles.hearing;
    show(trouble, why ? words[why] : "");
    confirming &&= state !== "ended";
    question.hidden = !confirming;
    end.hidden = state === "ended" || confirming;
    person.hidden = state !== "bot";
    after.draw();
    composer.hidden = !after.element.hidden;
    send.disabled = !field.value.trim();
    field.style.height = "auto";
    field.style.height = `${field.scrollHeight + 2}px`;
    log.draw();
    // What the visitor was typing must not land on a button.
    if (open && focused?.closest("[hidden]")) log.element.focus();
  }

  chat.onChange = draw;
}

/** An input method's own Enter or Escape. Safari marks it only by the old code. */
const composing = (event: KeyboardEvent) => event.isComposing || event.keyCode === 229;
