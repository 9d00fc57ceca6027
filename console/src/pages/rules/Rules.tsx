import "./rules.css";
import { BellRing, Pencil, Scale } from "lucide-preact";
import { useState } from "preact/hooks";
import { Frame } from "../../analytics/Frame";
import { api, ok, type Schema } from "../../api/client";
import { runsSite } from "../../api/identity";
import type { PageDef } from "../../app/page";
import { go, route } from "../../app/route";
import { common } from "../../i18n/common";
import { named } from "../../i18n/strings";
import { Badge, Card, Loaded, Notice, RowButton, Segmented, Table, useLoad } from "../../ui";
import { Letters } from "./Letters";
import { RuleDialog } from "./RuleDialog";
import { events, t } from "./strings";
import { Trace } from "./Trace";

export const rulesPage: PageDef = {
  path: "rules",
  title: () => t.title,
  icon: Scale,
  group: "admin",
  allowed: runsSite,
  View: Rules,
};

type Rule = Schema<"RuleInForce">;

const tabs = ["rules", "letters", "trace"] as const;
const refresh = 5000;

function Rules() {
  const tab = tabs.find((name) => name === route.value.rest) ?? "rules";
  const book = useLoad((signal) => ok(api.GET("/v1/analytics/rules", { signal })), [], refresh);
  // It has the rules as they were, so that a failed reading cannot take the form away.
  const [editing, setEditing] = useState<{ rule?: Rule; book: Schema<"Rulebook"> }>();
  const edit = (rule?: Rule) => setEditing(book.data && { rule, book: book.data });
  function close() {
    setEditing(undefined);
    book.reload();
  }
  return (
    <Frame title={t.title} about={t.about} add={tab === "rules" && book.data && { text: t.add, onClick: () => edit() }}>
      <div>
        <Segmented
          label={t.title}
          value={tab}
          options={tabs.map((value) => ({ value, label: t[value] }))}
          onChange={(next) => go("rules", next)}
        />
      </div>
      {tab === "rules" && <Loaded of={book}>{(all) => <Book of={all} onEdit={edit} />}</Loaded>}
      {tab === "letters" && <Letters />}
      {tab === "trace" && <Trace />}
      {tab === "rules" && editing && <RuleDialog {...editing} onClose={close} />}
    </Frame>
  );
}

function Book({ of: { rules, models }, onEdit }: { of: Schema<"Rulebook">; onEdit: (rule: Rule) => void }) {
  return (
    <>
      {models.map(
        (m) =>
          m.problem && (
            <Notice key={m.key} tone="warn">
              {t.modelProblem(m.file, m.problem)}
            </Notice>
          ),
      )}
      <Card flush>
        <Table
          label={t.rules}
          rows={rules}
          rowKey={(r) => r.name}
          columns={[
            {
              title: t.rule,
              cell: (r) => (
                <>
                  <strong class={r.disabled ? "muted" : undefined}>{r.name}</strong>
                  {r.built_in && <span class="aside">{r.own ? t.changed : t.builtIn}</span>}
                  {r.failures && <span class="aside toned tone-bad">{t.failures(r.failures.count, r.failures.last)}</span>}
                </>
              ),
            },
            { title: t.on, minor: true, cell: (r) => named(events, r.on ?? "") },
            {
              title: t.when,
              minor: true,
              cell: (r) => (r.when ? <code>{r.when}</code> : r.on && <span class="muted">{t.always}</span>),
            },
            { title: t.effect, cell: (r) => <Effects of={r} /> },
            {
              title: "",
              cell: (r) => <RowButton text={common.edit} icon={Pencil} label={t.edit(r.name)} onClick={() => onEdit(r)} />,
            },
          ]}
        />
      </Card>
    </>
  );
}

function Effects({ of: { disabled, alert, weight, value } }: { of: Rule }) {
  if (disabled) return <Badge>{t.disabled}</Badge>;
  return (
    <span class="marks">
      {alert && (
        <Badge tone="warn" icon={BellRing}>
          {t.alert}
        </Badge>
      )}
      {weight && <Badge tone={weight > 0 ? "good" : "bad"}>{t.weighs(weight > 0 ? `+${weight}` : `−${-weight}`)}</Badge>}
      {(value || !(alert || weight)) && <Badge tone="accent">{value ? t.sums(value) : t.counts}</Badge>}
    </span>
  );
}
