import { Sparkles } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, ok, type Schema } from "../../api/client";
import { isScoped, me, supervises, watches } from "../../api/identity";
import type { PageDef } from "../../app/page";
import { assist } from "../../assist/status";
import { kinds } from "../../assist/strings";
import { number, wholePercent } from "../../i18n/format";
import { named } from "../../i18n/strings";
import { Card, type Column, Empty, Loaded, Notice, Page, Segmented, Stat, Table, useLoad } from "../../ui";
import { Jobs } from "./Jobs";
import { money, tokensOf } from "./spend";
import { t } from "./strings";

export const usagePage: PageDef = {
  path: "usage",
  title: () => t.title,
  icon: Sparkles,
  group: "admin",
  allowed: (who) => Boolean(assist.value) && watches(who) && !isScoped(who),
  View: Usage,
};

type Line = Schema<"LedgerLine">;

const refresh = 5000;
/** A job is refused if it might pass the budget, so spending stops short of all of it. */
const nearly = 0.9;

function Usage() {
  const [days, setDays] = useState("30");
  const [by, setBy] = useState<"kind" | "day">("kind");
  const ledger = useLoad(
    (signal) => ok(api.GET("/v1/assist/usage", { params: { query: { days: Number(days) } }, signal })),
    [days],
    refresh,
  );
  const status = assist.value;
  if (!status) return null;
  const periods = [1, 7, 30, 365].map((count) => ({ value: String(count), label: count === 1 ? t.today : t.days(count) }));
  const groups = [
    { value: "kind", label: t.byKind },
    { value: "day", label: t.byDay },
  ] as const;
  const choices = (
    <>
      <Segmented label={t.total} value={by} options={groups} onChange={setBy} />
      <Segmented label={t.period} value={days} options={periods} onChange={setDays} />
    </>
  );
  return (
    <Page title={t.title} about={t.about(status.model, number(status.concurrency))}>
      <Loaded of={ledger}>
        {(l) => (
          <>
            <Today ledger={l} status={status} />
            <Card flush title={t.spending} actions={choices}>
              <Totals lines={l.lines} by={by} />
            </Card>
            <p class="hint">{t.estimates}</p>
          </>
        )}
      </Loaded>
      {supervises(me.value) && <Jobs refresh={refresh} />}
    </Page>
  );
}

function Today({ ledger: { today, waiting }, status }: { ledger: Schema<"Ledger">; status: Schema<"AssistStatus"> }) {
  const budgets = [
    { label: t.tokensToday, used: tokensOf(today.usage), budget: status.daily_tokens, format: number },
    { label: t.costToday, used: today.usage.cost, budget: status.daily_budget, format: money },
  ].map((b) => ({ ...b, share: b.budget && b.used / b.budget }));
  return (
    <>
      {budgets.some((b) => b.share >= nearly) && <Notice tone="warn">{t.nearlySpent}</Notice>}
      <section class="stats" aria-label={t.today}>
        {budgets.map(({ label, used, budget, share, format }) => (
          <Stat
            key={label}
            label={label}
            alarm={share >= nearly}
            note={budget ? t.ofBudget(wholePercent(share), format(budget)) : t.noBudget}
          >
            {format(used)}
          </Stat>
        ))}
        <Stat label={t.savedToday} note={t.byRepeats(number(today.suppressed))}>
          {number(tokensOf(today.saved))}
        </Stat>
        <Stat label={t.waiting}>{number(waiting)}</Stat>
      </section>
    </>
  );
}

function Totals({ lines, by }: { lines: Line[]; by: "kind" | "day" }) {
  const sum = (
    title: string,
    of: (line: Line) => number,
    minor = true,
    format: (n: number) => string = number,
  ): Column<string> => {
    const over = (some: Line[]) => format(some.reduce((all, line) => all + of(line), 0));
    return { title, numeric: true, minor, cell: (group) => over(lines.filter((l) => l[by] === group)), total: over(lines) };
  };
  return (
    <Table
      label={t.spending}
      rows={[...new Set(lines.map((l) => l[by]))]}
      rowKey={(group) => group}
      empty={<Empty title={t.none} />}
      columns={[
        { title: t[by], cell: (group) => named(kinds, group), total: t.total },
        sum(t.executed, (l) => l.executed, false),
        sum(t.failed, (l) => l.failed),
        sum(t.unknown, (l) => l.unknown_calls),
        sum(t.prompt, (l) => l.usage.prompt_tokens),
        sum(t.completion, (l) => l.usage.completion_tokens),
        sum(t.estimated, (l) => l.usage.estimated_tokens),
        sum(t.tokens, (l) => tokensOf(l.usage), false),
        sum(t.cost, (l) => l.usage.cost, false, money),
        sum(t.savedTokens, (l) => tokensOf(l.saved)),
        sum(t.savedCost, (l) => l.saved.cost, true, money),
      ]}
    />
  );
}
