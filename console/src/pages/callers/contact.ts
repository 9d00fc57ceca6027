import type { Contact } from "../../live/floor";
import { numberOf } from "../../records/contact";

export interface ContactDialogProps {
  /** As it was when the dialog opened. */
  contact: Contact;
  onClose: () => void;
}

export const callerOf = (c: Contact) => numberOf(c);
export const isChat = (c: Contact) => c.medium === "chat";
export const isWaiting = (c: Contact | undefined) => c?.state === "waiting" || c?.state === "ringing";
export const pathOf = ({ key }: Contact) => ({ path: { key } });
