// The chats of whoever is signed in. They are followed on every page, since the open stream is what keeps them theirs.
import { batch, computed, effect, signal } from "@preact/signals";
import { api, ok, type Schema } from "../api/client";
import { tenant } from "../api/identity";
import { Problem } from "../api/problem";
import { now } from "./clock";
import { agents } from "./floor";
import { listen } from "./listen";
import { amend, noteOn, notes, recallNotes } from "./notes";
import { resend, settle } from "./outbox";

export type ChatNews = Schema<"ChatStreamMessage">;
export type Said = Schema<"ChatMessage">;
export interface Chat extends Schema<"Chat"> {
  messages: Said[];
  /** When it was seen to have ended or gone to someone else. It stays on the desk a while, to be read and coded. */
  leftAt?: number;
}

/** The server sends something at least every 5 s. */
export const chatSilence = 8000;
// As long as the server lets an ended chat be coded.
const afterlife = 600_000;

/** In the order in which they came. */
export const chats = signal<ReadonlyMap<string, Chat>>(new Map());
/** The stream has gone quiet, so messages may be missing. */
export const chatsInDoubt = signal(false);

export const isOffer = (chat: Chat) => chat.state === "ringing";
export const isOpen = (chat: Chat) => chat.state === "talking" && !chat.leftAt;
export const fromCustomer = (chat: Chat) => chat.messages.filter((m) => m.from === "customer");
export const unread = (chat: Chat) => Math.max(0, fromCustomer(chat).length - noteOn(chat.id).seen);

/** How many offers await an answer, and how many messages a reader. */
export const attention = computed(() => {
  const all = [...chats.value.values()];
  return { offers: all.filter(isOffer).length, messages: all.reduce((sum, c) => sum + (isOffer(c) ? 0 : unread(c)), 0) };
});

/** A failover can use a `seq` twice, or put a message back late, so one is known by its speaker and id, and placed by its time. */
export function merged(old: Said[], more: Said[]): Said[] {
  return [...new Map([...old, ...more].map((m) => [`${m.from} ${m.id}`, m])).values()].sort(
    (a, b) => Date.parse(a.at) - Date.parse(b.at),
  );
}

// The chats that the agent has finished with, whose last news has yet to come.
const finished = new Set<string>();

function put(chat: Chat) {
  const { id, messages } = chat;
  chats.value = new Map(chats.peek()).set(id, chat);
  if (!isOffer(chat) && !notes.peek()[id]) amend(id, {}); // So that a reload asks after it.
  settle(
    id,
    messages.flatMap((m) => (m.from === "agent" ? m.id : [])),
  );
  // One with a message that did not go stays, to say so.
  if (!isOpen(chat) && finished.delete(id) && chat.leftAt && noteOn(id).outbox.length === 0) dismiss(id);
}

/** Clears a chat off the desk. */
export function dismiss(id: string) {
  chats.value = new Map([...chats.peek()].filter(([other]) => other !== id));
  amend(id, null);
}

/** Clears a chat that the agent has closed or sent on, once the stream agrees. By then it may be theirs again. */
export function finish(id: string) {
  const chat = chats.peek().get(id);
  if (!chat) return;
  finished.add(id);
  put(chat);
}

/** Changes what the desk shows of a chat, where the stream no longer will. */
export function revise(id: string, changes: Partial<Chat>) {
  const chat = chats.peek().get(id);
  if (chat) put({ ...chat, ...changes });
}

function leave(chat: Chat | undefined) {
  if (chat && isOffer(chat)) dismiss(chat.id);
  else if (chat) put({ leftAt: now.peek(), ...chat });
}

function receive(agent: string, news: ChatNews, snapshot: boolean) {
  const present = (news.chats ?? []).map((c) => c.id);
  for (const chat of news.chats ?? []) {
    const old = chats.peek().get(chat.id);
    const messages = merged(snapshot || !old || old.leftAt ? [] : old.messages, chat.messages);
    if (chat.state !== "ended") put({ ...chat, messages });
    else if (!chat.answered_at) dismiss(chat.id);
    else if (old) put({ ...chat, messages: merged(old.messages, messages), leftAt: old.leftAt ?? now.peek() });
  }
  for (const id of news.removed ?? []) leave(chats.peek().get(id));
  for (const chat of chats.peek().values()) {
    if (snapshot && !present.includes(chat.id)) leave(chat);
    if (chat.leftAt && now.peek() - chat.leftAt > afterlife) dismiss(chat.id);
  }
  if (!snapshot) return;
  for (const id of Object.keys(notes.peek())) if (!present.includes(id)) void askAfter(agent, id);
  resend();
}

/** Fetches the last of a chat that ended while the stream was broken. */
async function askAfter(agent: string, id: string) {
  const params = { path: { id } };
  const forget = () => (chats.peek().has(id) ? undefined : amend(id, null));
  try {
    const chat = await ok(api.GET("/v1/chats/{id}", { params }));
    if (chat.state !== "ended" || chat.agent !== agent) return forget();
    const { items } = await ok(api.GET("/v1/chats/{id}/messages", { params }));
    if (notes.peek()[id]) put({ ...chat, messages: items, leftAt: chats.peek().get(id)?.leftAt ?? now.peek() });
  } catch (error) {
    // Any other failure leaves it for the next snapshot.
    if (error instanceof Problem && [403, 404].includes(error.status)) forget();
  }
}

/** Clears the desk, and takes up an agent's notes. */
export function recallChats(agent: string) {
  chats.value = new Map();
  chatsInDoubt.value = false;
  recallNotes(`${tenant.peek()}/${agent}`);
}

export function followChats(agent: string): () => void {
  const exists = computed(() => agents.value.has(agent));
  return effect(() => (exists.value ? listenFor(agent) : undefined));
}

function listenFor(agent: string) {
  return listen<ChatNews>(`/v1/agents/${encodeURIComponent(agent)}/chats/stream`, {
    silence: chatSilence,
    onMessage: (news, snapshot) =>
      batch(() => {
        chatsInDoubt.value = false;
        receive(agent, news, snapshot);
      }),
    onSilent: () => (chatsInDoubt.value = true),
  });
}
