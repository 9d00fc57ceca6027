import { Fragment } from "preact";
import { api, ok, type Schema } from "../../api/client";
import { SkillList } from "../../edit/Skills";
import { common } from "../../i18n/common";
import { clock, number, timeWithSeconds } from "../../i18n/format";
import { named } from "../../i18n/strings";
import { contacts } from "../../live/floor";
import { Card, Dialog, Facts, Loaded, Table, useLoad } from "../../ui";
import { Overtaken } from "./ActionDialogs";
import { callerOf, type ContactDialogProps, isWaiting, pathOf } from "./contact";
import { reasons, t } from "./strings";

const refresh = 3000;

export function WhyDialog({ contact, onClose }: ContactDialogProps) {
  return (
    <Dialog wide title={t.why(callerOf(contact))} onClose={onClose}>
      {isWaiting(contacts.value.get(contact.key)) ? <Why contact={contact} /> : <Overtaken contactKey={contact.key} />}
    </Dialog>
  );
}

function Why({ contact }: Pick<ContactDialogProps, "contact">) {
  const params = { ...pathOf(contact), query: { limit: 8 } };
  const why = useLoad((signal) => ok(api.GET("/v1/contacts/{key}/explain", { params, signal })), [], refresh);
  return <Loaded of={why}>{(e) => <Explanation of={e} />}</Loaded>;
}

function Explanation({ of: e }: { of: Schema<"Explanation"> }) {
  const nearness = Object.keys(reasons);
  const counts = Object.entries(e.counts).sort(([a], [b]) => nearness.indexOf(a) - nearness.indexOf(b));
  return (
    <>
      <Facts
        items={[
          [t.position, number(e.position)],
          [t.estimate, e.estimated_wait_seconds === undefined ? t.nobodyAtWork : clock(e.estimated_wait_seconds)],
          [t.needs, <SkillList key="needs" skills={e.needs} />],
          [t.widens, e.widens_at && timeWithSeconds(e.widens_at)],
        ]}
      />
      <div class="field section">
        <h3>{t.whereAgentsAre}</h3>
        <dl class="reasons">
          {counts.map(([why, count]) => (
            <Fragment key={why}>
              <dt>{t.agentCount(count)}</dt>
              <dd>{named(reasons, why)}</dd>
            </Fragment>
          ))}
        </dl>
        {counts.length === 0 && <p class="muted">{t.noAgents}</p>}
      </div>
      {e.agents.length > 0 && (
        <Card flush title={t.nearest}>
          <Table
            label={t.nearest}
            rows={e.agents}
            rowKey={(a) => a.agent}
            columns={[
              { title: common.agent, cell: (a) => <strong class="nowrap">{a.agent}</strong> },
              {
                title: common.reason,
                cell: (a) => (
                  <>
                    {named(reasons, a.why)} <span class="muted small">{a.detail}</span>
                  </>
                ),
              },
            ]}
          />
        </Card>
      )}
    </>
  );
}
