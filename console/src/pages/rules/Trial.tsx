import { FlaskConical } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Examples } from "../../analytics/marks";
import { api, ok, type Schema } from "../../api/client";
import { dateTime, number, percent } from "../../i18n/format";
import { Button, Facts, Loaded, Notice, useLoad } from "../../ui";
import { t } from "./strings";

type Rule = Schema<"Rule">;

/** What a rule would have made of the past. Key it by the rule, so that no result outlasts an edit. */
export function Trial({ rule, disabled }: { rule: Rule; disabled: boolean }) {
  const [round, setRound] = useState(0);
  return (
    <section class="section stack" aria-label={t.trial}>
      <div class="row">
        <Button icon={FlaskConical} disabled={disabled} onClick={() => setRound(round + 1)}>
          {t.tryIt}
        </Button>
        <span class="hint">{t.tryHelp}</span>
      </div>
      {round > 0 && <Run key={round} rule={rule} />}
    </section>
  );
}

function Run({ rule }: { rule: Rule }) {
  const load = useLoad((signal) => ok(api.POST("/v1/analytics/rules/try", { body: rule, signal })), []);
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => box.current?.parentElement?.scrollIntoView({ block: "start" }), [load.loading]);
  return (
    <div ref={box} class="stack">
      <Loaded of={load}>
        {(trial) => (trial.tried > 0 ? <Result of={trial} summed={Boolean(rule.value)} /> : <Notice>{t.nothingToTry}</Notice>)}
      </Loaded>
    </div>
  );
}

function Result({ of: r, summed }: { of: Schema<"RuleTrial">; summed: boolean }) {
  return (
    <>
      <Facts
        items={[
          [t.tried, number(r.tried)],
          [t.met, `${number(r.met)} (${percent(r.met / r.tried)})`],
          [t.metBefore, r.met_before > 0 && number(r.met_before)],
          [t.sum, summed && number(r.sum)],
        ]}
      />
      {!r.complete && <p class="hint">{t.onlyNewest(dateTime(r.since))}</p>}
      {r.failed > 0 && <Notice tone="warn">{t.failures(r.failed, r.failure ?? "")}</Notice>}
      {r.examples.length > 0 && (
        <div class="card card-flush">
          <Examples of={r.examples} />
        </div>
      )}
    </>
  );
}
