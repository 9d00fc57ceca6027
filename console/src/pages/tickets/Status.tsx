import { named } from "../../i18n/strings";
import { Badge, type Tone } from "../../ui";
import { statuses } from "./strings";

const tones: Record<string, Tone> = { open: "accent", pending: "warn", solved: "good" };

export function Status({ of }: { of: string }) {
  return <Badge tone={tones[of]}>{named(statuses, of)}</Badge>;
}
