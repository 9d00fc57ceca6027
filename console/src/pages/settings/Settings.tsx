import "./settings.css";
import { Settings as Gear } from "lucide-preact";
import { api, ok, tagged } from "../../api/client";
import { isAdmin, me, runsSite } from "../../api/identity";
import type { PageDef } from "../../app/page";
import { asConfig } from "../../edit/config";
import { Conflict, type Source, useDraft, type Version } from "../../edit/draft";
import { ChoiceField, FlagField, LinesField, NumberField, ThresholdFields, ZoneField } from "../../edit/fields";
import { common } from "../../i18n/common";
import { named } from "../../i18n/strings";
import { Button, Card, confirm, Loaded, Page, toast, useLoad, useSubmit } from "../../ui";
import { definitions, formulas, t } from "./strings";

export const settingsPage: PageDef = {
  path: "settings",
  title: () => t.title,
  icon: Gear,
  group: "admin",
  allowed: runsSite,
  View: Settings,
};

const source: Source = {
  read: () => tagged(api.GET("/v1/config/site")),
  write: (doc, headers) => ok(api.PUT("/v1/config/site", { headers, ...asConfig(doc) })),
};

function Settings() {
  const site = useLoad(source.read, []);
  return (
    <Page title={t.title}>
      <Loaded of={site}>{(first) => <Form key={first.tag} first={first} onSaved={site.reload} />}</Loaded>
    </Page>
  );
}

const daysOf = (retention: unknown) => (typeof retention === "string" ? parseInt(retention) : Infinity);

function Form({ first, onSaved }: { first: Version; onSaved: () => void }) {
  const draft = useDraft(first, source);
  async function save() {
    if (!(await draft.save())) return;
    toast(common.saved);
    onSaved();
  }
  const form = useSubmit(async () => {
    const days = daysOf(draft.doc.retention);
    if (days >= daysOf(draft.base.retention)) return save();
    confirm({ title: t.shortenTitle(days), text: t.shortenHelp, submit: t.shorten, action: save });
  });
  const definition = (draft.get(["service_level", "definition"]) as string | undefined) ?? "without-short-abandons";
  return (
    <form class="settings stack" onSubmit={form.onSubmit}>
      <Card title={common.serviceLevel} about={t.levelHelp}>
        <ChoiceField
          draft={draft}
          at="service_level.definition"
          label={t.definition}
          hint={named(formulas, definition)}
          options={definitions}
        />
        <div class="columns pairs">
          <NumberField
            draft={draft}
            at="service_level.target"
            label={t.target}
            unit="seconds"
            min={1}
            max={3600}
            placeholder="20"
          />
          <NumberField draft={draft} at="service_level.short_abandon" label={t.short} unit="seconds" max={60} placeholder="5" />
        </div>
      </Card>
      <Card title={t.alerts} about={t.alertsHelp}>
        <ThresholdFields draft={draft} unset={t.noAlert} />
      </Card>
      <Card title={t.chats}>
        <div class="columns pairs">
          <NumberField
            draft={draft}
            at="chat.capacity"
            label={t.capacity}
            hint={t.capacityHelp}
            unit="count"
            max={50}
            placeholder="3"
          />
          <NumberField draft={draft} at="chat.idle" label={t.idle} unit="seconds" min={1} placeholder="900" />
          <NumberField
            draft={draft}
            at="chat.away"
            label={t.away}
            hint={t.awayHelp}
            unit="seconds"
            min={1}
            max={3600}
            placeholder="60"
          />
        </div>
        <FlagField usual draft={draft} at="chat.call_excludes_chats" label={t.excludes} />
      </Card>
      <Card title={t.site}>
        <div class="columns pairs">
          <ZoneField draft={draft} at="time_zone" label={t.zone} hint={t.zoneHelp} placeholder="UTC" />
          <NumberField
            draft={draft}
            at="retention"
            label={t.retention}
            hint={isAdmin(me.value) ? t.retentionHelp : t.adminsOnly}
            readOnly={!isAdmin(me.value)}
            unit="days"
            min={1}
            max={36500}
            placeholder={t.forEver}
          />
        </div>
        <LinesField draft={draft} at="pause_reasons" label={t.reasons} hint={t.reasonsHelp} />
      </Card>
      <footer class="stack">
        {form.failure ?? <Conflict draft={draft} />}
        <div>
          <Button type="submit" kind="primary" aria-disabled={form.busy}>
            {common.save}
          </Button>
        </div>
      </footer>
    </form>
  );
}
