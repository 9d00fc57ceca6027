import { RefreshCw } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { api, ok, randomID, type Schema } from "../../api/client";
import { describe, Problem } from "../../api/problem";
import { assist } from "../../assist/status";
import { common } from "../../i18n/common";
import { Button, Card, confirm, Facts, Notice, type Tone, useLoad } from "../../ui";
import { t } from "./sideStrings";

// Of a browser's six HTTP/1 connections, two carry streams, one may carry a model's draft, and one must stay free for messages.
const places = () => (assist.peek() ? 2 : 3);
let wanted = 0;
const waiting: (() => void)[] = [];

async function inTurn<T>(request: () => Promise<T>): Promise<T> {
  if (++wanted > places()) await new Promise<void>((go) => waiting.push(go));
  try {
    return await request();
  } finally {
    wanted--;
    waiting.shift()?.();
  }
}

/** The cards of the site's plug-ins for a contact. */
export function Plugins({ contactKey, queue = "" }: { contactKey: string; queue?: string }) {
  const all = useLoad((signal) => ok(api.GET("/v1/plugins", { signal })), []).data?.items ?? [];
  return (
    <>
      {all
        .filter((p) => !p.queues?.length || p.queues.includes(queue))
        .map((p) => (
          <Plugin key={p.name} plugin={p} contactKey={contactKey} />
        ))}
    </>
  );
}

function Plugin({ plugin, contactKey }: { plugin: Schema<"Plugin">; contactKey: string }) {
  const path = { key: contactKey, plugin: plugin.name };
  const title = plugin.title || plugin.name;
  const load = useLoad(
    (signal) => inTurn(() => ok(api.GET("/v1/contacts/{key}/cards/{plugin}", { params: { path }, signal }))),
    [],
  );
  const cards = load.data?.cards ?? [];
  return (
    <Card
      flush
      title={title}
      actions={<Button compact kind="quiet" icon={RefreshCw} label={t.refresh(title)} onClick={load.reload} />}
    >
      <ul class="earlier plugin-cards results" aria-busy={load.loading}>
        {cards.map((card, i) => (
          <li key={i}>
            <h3>{card.title}</h3>
            {card.text && <p class="prose">{card.text}</p>}
            {Boolean(card.fields?.length) && <Facts items={(card.fields ?? []).map((f) => [f.label, f.value])} />}
            {Boolean(card.actions?.length) && (
              <div class="row">
                {card.actions?.map((action) => (
                  <Action key={`${action.action} ${action.value}`} path={path} action={action} />
                ))}
              </div>
            )}
          </li>
        ))}
      </ul>
      {cards.length === 0 && (
        <output class="quiet-line">
          {load.error ? t.pluginFailed(describe(load.error)) : load.data ? t.noCards : common.loading}
        </output>
      )}
    </Card>
  );
}

type CardAction = NonNullable<Schema<"Card">["actions"]>[number];
const tones = { done: "good", failed: "bad", unknown: "warn" } as const;

function Action({
  path,
  action: { action, label, value, confirm: question },
}: {
  path: { key: string; plugin: string };
  action: CardAction;
}) {
  const [result, setResult] = useState<{ tone: Tone; text: string } | "busy">();
  // It is kept until the server has answered, so that trying again cannot do the thing twice.
  const key = useRef("");

  async function run() {
    setResult("busy");
    const params = { path, header: { "Idempotency-Key": (key.current ||= randomID()) } };
    try {
      const { outcome, message } = await inTurn(() =>
        ok(api.POST("/v1/contacts/{key}/actions/{plugin}", { params, body: { action, value } })),
      );
      key.current = "";
      setResult({ tone: tones[outcome], text: outcome === "unknown" ? t.unknown : message || t[outcome] });
    } catch (error) {
      setResult({ tone: "bad", text: error instanceof Problem && error.status === 0 ? t.unanswered : describe(error) });
    }
  }
  function click() {
    if (result === "busy") return;
    const text = result?.tone === "warn" ? t.again : question;
    if (text) confirm({ title: label, text, submit: label, danger: false, action: async () => void run() });
    else void run();
  }
  return (
    <>
      <Button compact aria-disabled={result === "busy"} onClick={click}>
        {result === "busy" && <span class="spinner" />}
        <span class="clip">{label}</span>
      </Button>
      {result && result !== "busy" && <Notice tone={result.tone}>{result.text}</Notice>}
    </>
  );
}
