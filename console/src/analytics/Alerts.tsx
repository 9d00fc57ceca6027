import { Check } from "lucide-preact";
import { api, ok, type Schema } from "../api/client";
import { me, supervises } from "../api/identity";
import { act, Button, Since } from "../ui";
import { AlertBadge, lookOf, ToConversation, when } from "./marks";
import { t } from "./strings";

export type QualityAlert = Schema<"QualityAlert">;

interface Props {
  of: QualityAlert[];
  /** Leaves out the message, for a list that stands beside it. */
  brief?: boolean;
  onChanged: () => void;
}

export function Alerts({ of, brief, onChanged }: Props) {
  const acknowledge = (id: string) =>
    act(() => ok(api.POST("/v1/analytics/alerts/{id}/acknowledge", { params: { path: { id } } })).then(onChanged));
  return (
    <ul class="findings" aria-label={t.alerts}>
      {of.map((a) => (
        <li key={a.id} class={a.acknowledged_at || a.answered_at ? undefined : `standing tone-${lookOf(a.rule).tone}`}>
          <div>
            <div class="row">
              <AlertBadge rule={a.rule} />
              {a.count > 1 && <strong class="small">{t.times(a.count)}</strong>}
              {a.rule === "unanswered" && <Wait of={a} />}
              <span class="hint">{[when(a.at), a.queue, a.agent].filter(Boolean).join(" · ")}</span>
            </div>
            {!brief && (a.text || a.contact) && <ToConversation id={a.contact}>{a.text || t.openConversation}</ToConversation>}
          </div>
          {a.acknowledged_at ? (
            <span class="hint">{t.acknowledgedBy(a.acknowledged_by ?? "")}</span>
          ) : (
            supervises(me.value) && (
              <Button compact icon={Check} label={t.acknowledge} onClick={() => acknowledge(a.id)}>
                <span class="wide-only">{t.acknowledge}</span>
              </Button>
            )
          )}
        </li>
      ))}
    </ul>
  );
}

function Wait({ of }: { of: QualityAlert }) {
  return of.answered_at ? (
    <span class="hint">{t.replied}</span>
  ) : (
    <strong class="small">
      {t.waiting} <Since at={of.since} />
    </strong>
  );
}
