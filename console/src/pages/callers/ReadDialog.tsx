import { useEffect, useState } from "preact/hooks";
import { Transcript } from "../../chat/Transcript";
import { type ChatNews, chatSilence, merged, type Said } from "../../live/chats";
import { contacts } from "../../live/floor";
import { listen } from "../../live/listen";
import { Dialog, Loading, Notice } from "../../ui";
import { callerOf, type ContactDialogProps } from "./contact";
import { t } from "./strings";

/** A chat as it is written, for a supervisor. */
export function ReadDialog({ contact, onClose }: ContactDialogProps) {
  const [said, setSaid] = useState<Said[]>();
  useEffect(
    () =>
      listen<ChatNews>(`/v1/chats/${contact.chat_id}/stream`, {
        silence: chatSilence,
        onMessage: ({ chats }, snapshot) => setSaid((old = []) => merged(snapshot ? [] : old, chats?.[0]?.messages ?? [])),
      }),
    [contact.chat_id],
  );
  return (
    <Dialog wide title={t.read(callerOf(contact))} onClose={onClose}>
      {said ? <Transcript live of={said} /> : <Loading />}
      {contacts.value.has(contact.key) ? <p class="hint">{t.readHelp}</p> : <Notice>{t.chatEnded}</Notice>}
    </Dialog>
  );
}
