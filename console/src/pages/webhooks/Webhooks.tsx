import { CircleCheck, CircleDashed, CircleX, Pencil, Send, Trash2, TriangleAlert, Webhook } from "lucide-preact";
import { useState } from "preact/hooks";
import { explainConflict } from "../../admin/conflict";
import { Secret } from "../../admin/Secret";
import { api, ok, type Schema } from "../../api/client";
import { isAdmin } from "../../api/identity";
import type { PageDef } from "../../app/page";
import { common } from "../../i18n/common";
import { dateTime, number, timeWithSeconds } from "../../i18n/format";
import { act, Badge, Button, Card, confirm, Empty, Facts, Loaded, Notice, Page, toast, useLoad } from "../../ui";
import { conditions, t } from "./strings";
import { WebhookDialog } from "./WebhookDialog";

export const webhooksPage: PageDef = {
  path: "webhooks",
  title: () => t.title,
  icon: Webhook,
  group: "admin",
  allowed: isAdmin,
  View: Webhooks,
};

type Hook = Schema<"Webhook">;

const refresh = 3000;

function Webhooks() {
  const hooks = useLoad((signal) => ok(api.GET("/v1/webhooks", { signal })), [], refresh);
  const [editing, setEditing] = useState<Hook | "new">();
  const [secret, setSecret] = useState("");
  return (
    <Page title={t.title} about={t.about} add={{ text: t.add, onClick: () => setEditing("new") }}>
      <Loaded of={hooks}>
        {({ items }) =>
          items.length > 0 ? (
            items.map((hook) => <HookCard key={hook.id} hook={hook} onEdit={() => setEditing(hook)} onChanged={hooks.reload} />)
          ) : (
            <Card>
              <Empty icon={Webhook} title={t.none}>
                {t.noneHelp}
              </Empty>
            </Card>
          )
        }
      </Loaded>
      {editing && (
        <WebhookDialog
          hook={editing === "new" ? undefined : editing}
          onChanged={hooks.reload}
          onSecret={setSecret}
          onClose={() => setEditing(undefined)}
        />
      )}
      {secret && !editing && <Secret title={t.made} secret={secret} use={t.use} onClose={() => setSecret("")} />}
    </Page>
  );
}

const looks = {
  working: { tone: "good", icon: CircleCheck },
  failing: { tone: "warn", icon: TriangleAlert },
  given_up: { tone: "bad", icon: CircleX },
  disabled: { tone: "neutral", icon: CircleDashed },
} as const;

function HookCard({ hook, onEdit, onChanged }: { hook: Hook; onEdit: () => void; onChanged: () => void }) {
  const [testing, setTesting] = useState(false);
  const { url, description, types, failure, state, last_skipped: skip } = hook;
  const params = { path: { id: hook.id } };

  async function test() {
    if (testing) return;
    setTesting(true);
    const result = await ok(api.POST("/v1/webhooks/{id}/test", { params })).finally(() => setTesting(false));
    if (result.delivered) toast(t.testArrived(result.status ?? 0, Math.round(result.seconds * 1000)));
    else toast(t.testFailed(result.error ?? ""), "bad");
  }
  const retry = () =>
    ok(
      api.PUT("/v1/webhooks/{id}", {
        params: { ...params, header: { "If-Match": hook.version } },
        body: { url, description, types, skip_refused: hook.skip_refused },
      }),
    )
      .catch(explainConflict)
      .then(onChanged);
  const remove = () =>
    confirm({
      title: t.remove,
      text: t.removeHelp(url),
      submit: common.remove,
      done: t.removed,
      action: () => ok(api.DELETE("/v1/webhooks/{id}", { params })).then(onChanged),
    });

  const actions = (
    <>
      <Button compact icon={Send} aria-disabled={testing} onClick={() => act(test)}>
        {t.test}
      </Button>
      <Button compact kind="quiet" icon={Pencil} label={t.edit} onClick={onEdit} />
      <Button compact kind="quiet" icon={Trash2} label={t.remove} onClick={remove} />
    </>
  );
  return (
    <Card title={description || url} about={description && <code>{url}</code>} actions={actions}>
      <Facts
        items={[
          [
            common.state,
            <Badge key="" {...looks[state]}>
              {conditions[state]}
            </Badge>,
          ],
          [t.lastDelivered, hook.last_delivered_at ? dateTime(hook.last_delivered_at) : t.never],
          [t.backlog, number(hook.backlog)],
          [t.events, types.map((type) => type.replace(/^holdfast\./, "")).join(", ") || t.allEvents],
        ]}
      />
      {failure && state !== "disabled" && (
        <Notice
          tone={looks[state].tone}
          actions={
            <Button compact onClick={() => act(retry)}>
              {t.retry}
            </Button>
          }
        >
          {t.failing(dateTime(failure.since), failure.attempts)}{" "}
          {failure.next_attempt_at && t.nextAttempt(timeWithSeconds(failure.next_attempt_at))}
          {"\n"}
          {t.lastError(failure.error)}
        </Notice>
      )}
      {skip && (
        <Notice tone="warn">
          {t.skipped(number(hook.skipped), skip.type, skip.id, dateTime(skip.time))}
          {"\n"}
          {t.lastError(skip.error)}
        </Notice>
      )}
    </Card>
  );
}
