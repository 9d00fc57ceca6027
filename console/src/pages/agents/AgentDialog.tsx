import { api, ok, type Schema, tagged } from "../../api/client";
import { isAdmin, me } from "../../api/identity";
import type { Source } from "../../edit/draft";
import { EditDialog } from "../../edit/EditDialog";
import { FlagField, LinesField, NumberField, TextField, ZoneField } from "../../edit/fields";
import { SkillsField } from "../../edit/Skills";
import { common } from "../../i18n/common";
import { timeZone } from "../../i18n/format";
import { Check } from "../../ui";
import { t } from "./strings";

/** Without the live fields, which would show up as somebody else's changes. */
function profile(agent: Schema<"Agent">) {
  const { id, endpoint, capacity, skills, tiers, wrap_up, retry_delays, max_misses, on_demand, shifts, time_zone, holidays } =
    agent;
  return { id, endpoint, capacity, skills, tiers, wrap_up, retry_delays, max_misses, on_demand, shifts, time_zone, holidays };
}

/** Adds an agent if there is no id. */
export function AgentDialog({ id, onClose }: { id?: string; onClose: () => void }) {
  const admin = isAdmin(me.value);
  const source: Source = {
    async read() {
      if (id === undefined) return { doc: {} };
      const { doc, tag } = await tagged(api.GET("/v1/agents/{id}", { params: { path: { id } } }));
      return { doc: profile(doc), tag };
    },
    write(doc, headers) {
      const body = { time_zone: timeZone.value, ...JSON.parse(JSON.stringify(doc)) } as Schema<"Agent">;
      return ok(api.PUT("/v1/agents/{id}", { params: { path: { id: body.id ?? "" } }, body, headers }));
    },
  };
  const removal = admin &&
    id !== undefined && {
      title: t.removeTitle(id),
      text: t.removeHelp,
      done: t.removed(id),
      action: () => ok(api.DELETE("/v1/agents/{id}", { params: { path: { id } } })),
    };
  return (
    <EditDialog title={id === undefined ? t.add : t.edit(id)} source={source} removal={removal} onClose={onClose}>
      {(draft) => (
        <>
          {admin && (
            <div class="columns pairs">
              {draft.isNew && <TextField draft={draft} at="id" label={t.id} required placeholder="agent-1001" />}
              <TextField
                draft={draft}
                at="endpoint"
                label={t.endpoint}
                hint={t.endpointHelp}
                required={draft.get(["capacity", "call"]) !== 0}
                placeholder="user/1001"
              />
            </div>
          )}
          <SkillsField draft={draft} label={common.skills} hint={t.skillsHelp} />
          <div class="columns pairs section">
            <LinesField draft={draft} at="shifts" label={t.shifts} hint={t.shiftsHelp} placeholder="mon-fri 09:00-17:00" />
            <ZoneField draft={draft} at="time_zone" label={t.zone} placeholder={timeZone.value} />
          </div>
          <div class="columns pairs section">
            <NumberField draft={draft} at="wrap_up" label={t.wrapUp} unit="seconds" max={3600} placeholder={t.asQueue} />
            <NumberField
              draft={draft}
              at="max_misses"
              label={t.maxMisses}
              hint={t.maxMissesHelp}
              unit="count"
              max={1000}
              placeholder="3"
            />
          </div>
          <div class="columns pairs section">
            <NumberField
              draft={draft}
              at="capacity.chat"
              label={t.chatCapacity}
              hint={t.chatCapacityHelp}
              unit="count"
              max={50}
              placeholder={t.asSite}
            />
          </div>
          <Check
            label={t.takesCalls}
            checked={draft.get(["capacity", "call"]) !== 0}
            onChange={(e) => draft.set(["capacity", "call"], e.currentTarget.checked ? undefined : 0)}
          />
          <FlagField draft={draft} at="on_demand" label={t.onDemand} />
        </>
      )}
    </EditDialog>
  );
}
