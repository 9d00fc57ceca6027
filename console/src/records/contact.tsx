import { t as chat } from "../chat/strings";
import { common } from "../i18n/common";
import { named } from "../i18n/strings";
import { Badge, type Tone } from "../ui";
import { outcomes, t } from "./strings";

const tones: Record<string, Tone> = {
  "": "accent",
  completed: "good",
  self_served: "violet",
  abandoned: "bad",
  lost: "bad",
  timed_out: "warn",
  unreached: "warn",
};

export function Outcome({ of }: { of: string }) {
  return <Badge tone={tones[of]}>{of ? named(outcomes, of) : t.going}</Badge>;
}

/** The customer of a chat whom nobody has vouched for. */
export const anonymous = "anonymous";

interface Someone {
  caller: string;
  erased?: boolean;
  key?: string;
  medium?: string;
}

/** Visitors are told apart by the end of their chat's id. */
export const visitorOf = (key: string) => `${chat.visitor} ${key.slice(-4)}`;

export function numberOf({ caller, erased, key = "", medium }: Someone): string {
  return erased ? t.erased : medium === "chat" && caller === anonymous ? visitorOf(key) : caller || common.unknownCaller;
}

/** A caller's name, unless it only repeats their number, as it does from many carriers. */
export function nameOf(contact: { caller: string; caller_name: string }): string {
  return contact.caller_name === contact.caller ? "" : contact.caller_name;
}

/** Whether a customer is given by their phone number, and not by an id of the site's. */
export const isNumber = (customer: string) => /^[\d\s+().-]+$/.test(customer.normalize("NFKC"));

/** A key is the caller's number, a colon and the call's id. */
export const callerOf = (key: string) => key.slice(0, Math.max(0, key.lastIndexOf(":")));
