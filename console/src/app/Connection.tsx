import { timeWithSeconds } from "../i18n/format";
import { connection } from "../live/stream";
import { Notice } from "../ui";
import { t } from "./strings";

export function LiveMark() {
  const { asOf, fault } = connection.value;
  return (
    <span class={`live-mark tone-${fault ? "bad" : asOf ? "good" : "neutral"}`}>
      {fault ? t.stale : asOf ? t.live : t.connecting}
    </span>
  );
}

export function StaleNotice() {
  const { asOf, fault } = connection.value;
  if (!fault) return null;
  return (
    <div class="stale-notice">
      <Notice tone="bad">
        <strong>{t[fault]}</strong> {asOf && t.asOf(timeWithSeconds(asOf))}
      </Notice>
    </div>
  );
}
