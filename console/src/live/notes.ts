// What only this tab knows of each chat. It outlasts a reload, and a session that expires.
import { signal } from "@preact/signals";

/** A message that the transcript does not have yet. */
export interface Outgoing {
  id: string;
  text: string;
  /** Why the server will never take it. */
  refusal?: string;
}

export interface Note {
  draft: string;
  outbox: Outgoing[];
  /** How many of the customer's messages the agent has had in sight. */
  seen: number;
  /** The id of the model's draft, until the agent has sent, taken or discarded it. */
  job?: string;
}

const blank: Note = { draft: "", outbox: [], seen: 0 };
export const notes = signal<Readonly<Record<string, Note>>>({});
let place = "";

export const noteOn = (chat: string) => notes.value[chat] ?? blank;

/** Takes up the notes of one agent of one tenant. */
export function recallNotes(whose: string) {
  place = `holdfast.chats.v1/${whose}`;
  notes.value = JSON.parse(sessionStorage.getItem(place) ?? "{}") as Record<string, Note>;
}

/** With null, the note is thrown away. */
export function amend(chat: string, changes: Partial<Note> | null) {
  const { [chat]: old = blank, ...others } = notes.peek();
  notes.value = changes ? { ...others, [chat]: { ...old, ...changes } } : others;
  sessionStorage.setItem(place, JSON.stringify(notes.peek()));
}
