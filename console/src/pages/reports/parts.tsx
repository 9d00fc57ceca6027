// What the reports share.
import { CalendarOff } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { Schema } from "../../api/client";
import { date, dateTime, wholePercent } from "../../i18n/format";
import { named } from "../../i18n/strings";
import { Card, Empty, type Load, Loaded, Notice, Stat, type Tone } from "../../ui";
import type { Metric } from "./metrics";
import { gapCauses, t } from "./strings";

type Coverage = Pick<Schema<"QueueReport">, "from" | "to" | "gaps" | "recorded_since">;

const gapsShown = 3;

interface FrameProps<R> {
  of: Load<R>;
  isQuiet: (report: R) => boolean;
  children: (report: R) => ComponentChildren;
}

/** Says which days a report covers and where it may be short, and then shows it. */
export function Frame<R extends Coverage>({ of, isQuiet, children }: FrameProps<R>) {
  return (
    <Loaded of={of}>
      {(report) => {
        const { from, to, recorded_since: since, gaps } = report;
        const days = [...new Set([date(from), date(Date.parse(to) - 1)])].join(" – ");
        const start = since && Date.parse(since) > Date.parse(from) && t.since(dateTime(since));
        const lines = gaps
          .slice(0, gapsShown)
          .map((g) => `${dateTime(g.from)} – ${dateTime(g.to)} · ${named(gapCauses, g.cause)}`);
        if (gaps.length > gapsShown) lines.push(t.moreGaps(gaps.length - gapsShown));
        return (
          <div class="results stack" aria-busy={of.loading}>
            <div class="heading">
              <h2>{days}</h2>
              <p class="hint">{start}</p>
            </div>
            {gaps.length > 0 && <Notice tone="warn">{[t.gaps, ...lines].join("\n")}</Notice>}
            {isQuiet(report) ? (
              <Card>
                <Empty icon={CalendarOff} title={t.quiet}>
                  {t.quietHelp}
                </Empty>
              </Card>
            ) : (
              children(report)
            )}
          </div>
        );
      }}
    </Loaded>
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

export function Glossary<Row>({ metrics }: { metrics: Record<string, Metric<Row>> }) {
  return (
    <Card title={t.glossary}>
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
              <span class="muted">{amount < whole / 100 ? `<${wholePercent(0.01)}` : wholePercent(amount / whole)}</span>
            </li>
          ))}
      </ul>
    </Card>
  );
}
