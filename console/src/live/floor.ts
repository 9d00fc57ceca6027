// The floor as it is now. Every page reads this one copy, which stream.ts keeps current.
import { batch, signal, type Signal } from "@preact/signals";
import type { Schema } from "../api/client";
import { byName, timeZone } from "../i18n/format";
import { setServerTime } from "./clock";

export { now } from "./clock";
/** Only a request may leave out the id. */
export type Agent = Schema<"LiveAgent"> & { id: string };
export type Queue = Schema<"LiveQueue">;
export type Contact = Schema<"Contact">;
export type Alert = Schema<"Alert">;
export type Message = Schema<"StreamMessage">;

// Each is in the order of its keys.
const table = <T>() => signal<ReadonlyMap<string, T>>(new Map());

export const agents = table<Agent>();
export const contacts = table<Contact>();
export const queues = table<Queue>();
export const alerts = table<Alert>();
/** The figures of today's calls and chats, for all the queues together. */
export const totals = signal<Pick<Message, "today" | "chats_today">>({});
/** Undefined until the first snapshot. */
export const site = signal<Message["site"]>();

let chatsSeen = false;
/** Whether chats have shown on this floor. A site that has none is spared their figures, and one that has keeps them in place. */
export const hasChats = () =>
  (chatsSeen = [...queues.value.values()].some((q) => q.chats_today || q.chats_open + q.chats_waiting > 0) || chatsSeen);

/** A snapshot replaces everything, and an update only what it names. */
export function apply(message: Message, snapshot: boolean) {
  function merge<T>(
    into: Signal<ReadonlyMap<string, T>>,
    id: (item: T) => string,
    changed?: T[] | null,
    removed?: string[] | null,
  ) {
    if (!snapshot && !changed?.length && !removed?.length) return;
    const next = new Map(snapshot ? [] : into.peek());
    for (const key of removed ?? []) next.delete(key);
    const kept = next.size;
    for (const item of changed ?? []) next.set(id(item), item);
    into.value = next.size === kept ? next : new Map([...next].sort(([a], [b]) => byName(a, b)));
  }
  batch(() => {
    setServerTime(message.time);
    merge(agents, (a) => a.id, message.agents as Agent[] | undefined, message.removed?.agents);
    merge(contacts, (c) => c.key, message.contacts, message.removed?.contacts);
    merge(queues, (q) => q.name, message.queues);
    merge(alerts, (a) => a.id, message.alerts, message.removed?.alerts);
    totals.value = { today: message.today, chats_today: message.chats_today };
    if (snapshot) site.value = message.site;
    if (message.site) timeZone.value = message.site.time_zone;
  });
}

/** Forgets one user's or tenant's floor, before the next is shown. */
export function forget() {
  chatsSeen = false;
  apply({ time: new Date().toISOString() } as Message, true);
}
