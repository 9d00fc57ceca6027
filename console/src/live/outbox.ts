// An agent's messages go out one at a time, in order, and each again until it is acknowledged. Its id makes that harmless.
// It leaves the outbox only when the transcript has it, since a failover can lose what was acknowledged.
import { signal } from "@preact/signals";
import { api, ok, randomID } from "../api/client";
import { describe, Problem } from "../api/problem";
import { amend, noteOn, notes, type Outgoing } from "./notes";

const attemptLimit = 10_000;
const longestRest = 5000;

/** The chats whose last attempt failed. */
export const struggling = signal<ReadonlySet<string>>(new Set());
const acknowledged = new Set<string>();
const sending = new Set<string>();

export function send(chat: string, text: string) {
  amend(chat, { draft: "", outbox: [...noteOn(chat).outbox, { id: randomID(), text }] });
  void drain(chat);
}

/** Takes messages out of the outbox. */
export function settle(chat: string, ids: string[]) {
  const { outbox } = noteOn(chat);
  const left = outbox.filter((m) => !ids.includes(m.id));
  for (const id of ids) acknowledged.delete(id);
  if (left.length < outbox.length) amend(chat, { outbox: left });
}

/** Sends all that a whole transcript has been seen to lack. */
export function resend() {
  acknowledged.clear();
  for (const chat of Object.keys(notes.peek())) void drain(chat);
}

const nextFor = (chat: string) => noteOn(chat).outbox.find((m) => !m.refusal && !acknowledged.has(m.id));

async function drain(chat: string) {
  if (sending.has(chat)) return;
  sending.add(chat);
  for (let failures = 0, message = nextFor(chat); message; message = nextFor(chat)) {
    failures = (await attempt(chat, message)) ? 0 : failures + 1;
    struggling.value = new Set([...struggling.peek()].filter((c) => c !== chat).concat(failures ? chat : []));
    if (failures) await new Promise((wake) => setTimeout(wake, Math.min(longestRest, 250 * 2 ** failures)));
  }
  struggling.value = new Set([...struggling.peek()].filter((c) => c !== chat));
  sending.delete(chat);
}

/** Gives false if it is worth another try. */
async function attempt(chat: string, { id, text }: Outgoing): Promise<boolean> {
  const request = { params: { path: { id: chat } }, signal: AbortSignal.timeout(attemptLimit) };
  try {
    await ok(api.POST("/v1/chats/{id}/messages", { ...request, body: { id, from: "agent", text } }));
    if (noteOn(chat).outbox.some((m) => m.id === id)) acknowledged.add(id);
  } catch (error) {
    if (!(error instanceof Problem) || error.status >= 500 || [0, 401, 408, 429].includes(error.status)) return false;
    const { outbox } = noteOn(chat);
    if (outbox.length > 0) amend(chat, { outbox: outbox.map((m) => (m.id === id ? { ...m, refusal: describe(error) } : m)) });
  }
  return true;
}
