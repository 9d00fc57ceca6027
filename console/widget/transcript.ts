import type { Conversation } from "./conversation.ts";
import { make, named, show } from "./dom.ts";
import type { Words } from "./words.ts";

/** The messages. Each keeps its element, so that a screen reader reads only what is new. */
export function transcript(chat: Conversation, words: Words, lang: string) {
  const list = make("ol");
  const log = Object.assign(named(make("div", "log", list), words.messages, "log"), { tabIndex: 0 });
  const clock = new Intl.DateTimeFormat(navigator.languages.find((l) => l.startsWith(lang.slice(0, 2))) ?? lang, {
    timeStyle: "short",
  });
  let drawn = new Map<string, { item: HTMLElement; note: HTMLElement }>();

  // It follows the end, through changes of size too, unless the visitor has scrolled back.
  let following = true;
  log.onscroll = () => (following = log.scrollHeight - log.scrollTop - log.clientHeight < 48);
  const follow = () => following && log.scrollTo({ top: log.scrollHeight });
  new ResizeObserver(follow).observe(log);

  function draw() {
    const labels = { customer: words.customer, agent: chat.welcome.agent_label || words.agent, bot: words.bot };
    const greeting = { id: "", from: "greeting", text: chat.welcome.greeting || words.greeting, note: "", state: "" };
    const rows = [
      ...(chat.welcome.open || chat.lines.length > 0 ? [greeting] : []),
      ...chat.lines.map((line) => ({ ...line, note: `${labels[line.from]} · ${clock.format(new Date(line.at))}`, state: "" })),
      ...chat.kept.outbox.map((m) => ({ ...m, from: "customer", ...unsent(m.refused ? "refused" : "sending") })),
    ];
    const before = drawn;
    drawn = new Map();
    for (const [i, row] of rows.entries()) {
      const key = `${row.from}/${row.id}`;
      if (drawn.has(key)) continue;
      const note = make("small");
      const entry = before.get(key) ?? {
        note,
        item: make("li", "", Object.assign(make("p", "", row.text), { dir: "auto" }), note),
      };
      // One note serves a run of messages from one side in one minute.
      entry.item.className = `${row.from} ${row.state} ${rows[i + 1]?.note === row.note ? "run" : ""}`;
      show(entry.note, row.note);
      const there = list.children[drawn.size] ?? null;
      if (there !== entry.item) list.insertBefore(entry.item, there);
      if (row.state === "sending" && !before.has(key)) following = true;
      drawn.set(key, entry);
    }
    while (list.children.length > drawn.size) list.lastChild?.remove();
    follow();
  }

  const unsent = (state: "refused" | "sending") => ({ state, note: words[state] });
  return { element: log, draw };
}
