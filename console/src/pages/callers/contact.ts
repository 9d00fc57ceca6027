import { common } from "../../i18n/common";
import type { Contact } from "../../live/floor";

export interface ContactDialogProps {
  /** As it was when the dialog opened. */
  contact: Contact;
  onClose: () => void;
}

export const callerOf = (c: Contact) => c.caller || common.unknownCaller;
export const isWaiting = (c: Contact | undefined) => c?.state === "waiting" || c?.state === "ringing";
export const pathOf = ({ key }: Contact) => ({ path: { key } });
