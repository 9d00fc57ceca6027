import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { api, ok, type Schema } from "../../api/client";
import { describe } from "../../api/problem";
import { states } from "../../i18n/common";
import { site } from "../../live/floor";
import { everything } from "../../records/Paged";
import { Badge, Button, Dialog, Field, Notice, toast, useLoad } from "../../ui";
import { t as chatWords } from "./chatStrings";
import { t } from "./strings";

interface Target {
  name: string;
  to: Pick<Schema<"Transfer">, "queue" | "agent" | "extension">;
  note?: ComponentChildren;
  noConsult?: boolean;
}

interface Props {
  id: string;
  contactKey: string;
  /** A chat has no consultation, and cannot go to an extension. */
  chat?: boolean;
  onSent?: () => void;
  onClose: () => void;
}

const shownAtMost = 30;

/** Every queue, colleague and extension in one list, each with a blind and an attended transfer. */
export function Transfer({ id, contactKey, chat, onSent, onClose }: Props) {
  const [typed, setTyped] = useState("");
  const [state, setState] = useState<{ busy?: boolean; error?: unknown }>({});
  const directory = useLoad((signal) => everything((query) => ok(api.GET("/v1/directory", { params: { query }, signal }))), []);
  const params = { path: { key: contactKey } };

  const words = chat ? chatWords : t;

  function run(action: () => Promise<unknown>) {
    if (state.busy) return;
    setState({ busy: true });
    action().then(onClose, (error: unknown) => {
      setState({ error });
      directory.reload();
    });
  }
  const transfer = ({ name, to }: Target) =>
    run(async () => {
      await ok(api.POST("/v1/contacts/{key}/transfer", { params, body: to }));
      toast(words.transferred(name));
      onSent?.();
    });
  const consult = ({ to }: Target) => run(() => ok(api.POST("/v1/contacts/{key}/consult", { params, body: to })));

  const colleagues = (directory.data ?? [])
    .filter((a) => a.id !== id && (chat ? a.chats : a.ready))
    .toSorted((a, b) => Number(b.free) - Number(a.free));
  const groups: [string, Target[]][] = [
    [t.queues, (site.value?.queues ?? []).map((queue) => ({ name: queue, to: { queue } }))],
    [
      t.agents,
      colleagues.map((a) => ({
        name: a.id,
        to: { agent: a.id },
        note: a.free ? <Badge tone="good">{states.idle}</Badge> : <Badge>{t.busy}</Badge>,
        noConsult: !a.free,
      })),
    ],
    [
      t.extensions,
      ((!chat && site.value?.extensions) || []).map((extension) => ({ name: extension, to: { extension }, noConsult: true })),
    ],
  ];
  const wanted = typed.trim().toLowerCase();
  const found = groups
    .map(([title, all]) => ({ title, targets: all.filter((x) => x.name.toLowerCase().includes(wanted)) }))
    .filter((g) => g.targets.length > 0);
  const error = state.error ?? directory.error;

  return (
    <Dialog title={words.transferTitle} onClose={onClose}>
      <Field label={t.find} hint={words.transferHelp}>
        <input type="search" autocomplete="off" spellcheck={false} onInput={(e) => setTyped(e.currentTarget.value)} />
      </Field>
      {Boolean(error) && <Notice tone="bad">{describe(error)}</Notice>}
      <div class="targets stack" aria-busy={state.busy}>
        {found.map(({ title, targets }) => (
          <section key={title} aria-label={title}>
            <h3>{title}</h3>
            <ul>
              {targets.slice(0, shownAtMost).map((target) => (
                <li key={target.name}>
                  <span class="clip">{target.name}</span>
                  {target.note}
                  <span class="target-buttons">
                    {!chat && !target.noConsult && (
                      <Button compact aria-label={t.consultWith(target.name)} onClick={() => consult(target)}>
                        {t.consult}
                      </Button>
                    )}
                    <Button compact aria-label={t.transferTo(target.name)} onClick={() => transfer(target)}>
                      {t.transfer}
                    </Button>
                  </span>
                </li>
              ))}
            </ul>
            {targets.length > shownAtMost && <p class="hint">{t.narrow(targets.length - shownAtMost)}</p>}
          </section>
        ))}
        {found.length === 0 && <p class="muted">{t.nobody}</p>}
      </div>
    </Dialog>
  );
}
