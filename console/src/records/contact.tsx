import { common } from "../i18n/common";
import { named } from "../i18n/strings";
import { Badge, type Tone } from "../ui";
import { outcomes, t } from "./strings";

const tones: Record<string, Tone> = {
  "": "accent",
  completed: "good",
  abandoned: "bad",
  lost: "bad",
  timed_out: "warn",
  unreached: "warn",
};

export function Outcome({ of }: { of: string }) {
  return <Badge tone={tones[of]}>{of ? named(outcomes, of) : t.going}</Badge>;
}

export function numberOf(contact: { caller: string; erased?: boolean }): string {
  return contact.erased ? t.erased : contact.caller || common.unknownCaller;
}

/** A caller's name, unless it only repeats their number, as it does from many carriers. */
export function nameOf(contact: { caller: string; caller_name: string }): string {
  return contact.caller_name === contact.caller ? "" : contact.caller_name;
}

/** A key is the caller's number, a colon and the call's id. */
export const callerOf = (key: string) => key.slice(0, Math.max(0, key.lastIndexOf(":")));
