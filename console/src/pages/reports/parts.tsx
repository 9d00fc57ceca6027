// What the reports share.
import { CalendarOff } from "lucide-preact";
import type { Schema } from "../../api/client";
import { dateTime, wholePercent } from "../../i18n/format";
import { named } from "../../i18n/strings";
import { Card, Empty, Notice, Stat, type Tone } from "../../ui";
import type { Metric } from "./metrics";
import { gapCauses, t } from "./strings";

type Coverage = Pick<Schema<"QueueReport">, "from" | "gaps" | "recorded_since">;

const gapsShown = 3;

/** Says where a report's figures may be short. */
export function Gaps({ of: { gaps } }: { of: Coverage }) {
  if (gaps.length === 0) return null;
  const lines = gaps.slice(0, gapsShown).map((g) => `${dateTime(g.from)} – ${dateTime(g.to)} · ${named(gapCauses, g.cause)}`);
  return (
    <Notice tone="warn">
      {[t.gaps, ...lines, ...(gaps.length > gapsShown ? [t.moreGaps(gaps.length - gapsShown)] : [])].join("\n")}
    </Notice>
  );
}

const start = ({ from, recorded_since: since }: Coverage) =>
  since && Date.parse(since) > Date.parse(from) ? t.since(dateTime(since)) : "";

export function Quiet({ of }: { of: Coverage }) {
  return (
    <Card>
      <Empty icon={CalendarOff} title={t.quiet}>
        {start(of)} {t.quietHelp}
      </Empty>
    </Card>
  );
}

export function Headlines<Row>({ metrics, total }: { metrics: Metric<Row>[]; total: Row }) {
  return (
    <section class="stats" aria-label={t.totals}>
      {metrics.map((m) => (
        <Stat key={m.name} label={m.name}>
          {m.format(m.of(total))}
        </Stat>
      ))}
    </section>
  );
}

export function Glossary<Row>({ metrics, of }: { metrics: Record<string, Metric<Row>>; of: Coverage }) {
  return (
    <Card title={t.glossary} about={start(of)}>
      <dl class="glossary">
        {Object.values(metrics).map((m) => (
          <div key={m.name}>
            <dt>{m.name}</dt>
            <dd>{m.meaning}</dd>
          </div>
        ))}
      </dl>
    </Card>
  );
}

export type Share = [name: string, amount: number, tone?: Tone];

/** The parts of a whole as bars, the largest first. */
export function Shares({
  title,
  about,
  shares,
  format,
}: {
  title: string;
  about?: string;
  shares: Share[];
  format: (amount: number) => string;
}) {
  const whole = shares.reduce((sum, [, amount]) => sum + amount, 0);
  if (whole === 0) return null;
  return (
    <Card title={title} about={about}>
      <ul class="shares">
        {shares
          .filter(([, amount]) => amount > 0)
          .toSorted((a, b) => b[1] - a[1])
          .map(([name, amount, tone = "accent"]) => (
            <li key={name} class={`tone-${tone}`}>
              <span class="clip" title={name}>
                {name}
              </span>
              <span class="share">
                <span style={{ width: `${(100 * amount) / whole}%` }} />
              </span>
              <span>{format(amount)}</span>
              <span class="muted">{wholePercent(amount / whole)}</span>
            </li>
          ))}
      </ul>
    </Card>
  );
}
