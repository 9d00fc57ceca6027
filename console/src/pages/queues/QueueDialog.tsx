import { api, ok, tagged } from "../../api/client";
import { isAdmin, me, runsSite } from "../../api/identity";
import { asConfig } from "../../edit/config";
import type { Draft, Source } from "../../edit/draft";
import { EditDialog } from "../../edit/EditDialog";
import { ChoiceField, LinesField, NumberField, TextField, ThresholdFields } from "../../edit/fields";
import { SkillsField } from "../../edit/Skills";
import { common } from "../../i18n/common";
import { strategies, t } from "./strings";

const route = "/v1/config/queues/{name}";

/** Adds a queue if there is no name. */
export function QueueDialog({ name, onClose }: { name?: string; onClose: () => void }) {
  const source: Source = {
    read: async () => (name === undefined ? { doc: {} } : tagged(api.GET(route, { params: { path: { name } } }))),
    write: (doc, headers) => ok(api.PUT(route, { params: { path: { name: doc.name as string } }, headers, ...asConfig(doc) })),
  };
  const removal = runsSite(me.value) &&
    name !== undefined && {
      title: t.removeTitle(name),
      text: t.removeHelp,
      done: t.removed(name),
      action: () => ok(api.DELETE(route, { params: { path: { name } } })),
    };
  return (
    <EditDialog title={name === undefined ? t.add : t.edit(name)} source={source} removal={removal} onClose={onClose}>
      {(draft) => <Fields draft={draft} />}
    </EditDialog>
  );
}

function Fields({ draft }: { draft: Draft }) {
  const seconds = { draft, unit: "seconds" } as const;
  return (
    <>
      {draft.isNew && <TextField draft={draft} at="name" label={common.name} required />}
      <div class="columns pairs">
        <ChoiceField draft={draft} at="strategy" label={t.strategy} options={strategies} />
        <NumberField {...seconds} at="ring_timeout" label={t.ringTimeout} min={1} max={600} placeholder="20" />
        <NumberField {...seconds} at="wrap_up" label={t.wrapUp} max={3600} placeholder="0" />
        <NumberField {...seconds} at="max_wait" label={t.maxWait} min={1} max={86400} placeholder="600" />
        <NumberField {...seconds} at="priority" label={t.priority} min={-86400} max={86400} placeholder="0" />
        <NumberField {...seconds} at="service_target" label={t.serviceTarget} min={1} max={3600} placeholder={t.asSite} />
      </div>
      {runsSite(me.value) && <SkillsField draft={draft} label={t.needs} hint={t.needsHelp} />}
      <h3 class="section">{t.alerts}</h3>
      <ThresholdFields draft={draft} unset={t.asSite} />
      <details class="section">
        <summary>{t.more}</summary>
        <div class="stack">
          <div class="columns pairs">
            <LinesField draft={draft} at="wrap_up_codes" label={t.codes} hint={t.codesHelp} />
            <TextField draft={draft} at="hours" label={t.hours} hint={t.hoursHelp} />
          </div>
          {isAdmin(me.value) && (
            <div class="columns pairs">
              <TextField draft={draft} at="music" label={t.music} placeholder="local_stream://moh" />
              <TextField draft={draft} at="max_wait_transfer" label={t.maxWaitTransfer} placeholder="9000 XML default" />
            </div>
          )}
          <p class="hint">{t.others}</p>
        </div>
      </details>
    </>
  );
}
