import { useEffect } from "preact/hooks";
import { api, ok, type Schema } from "../api/client";
import { me, runsSite } from "../api/identity";
import { href, setQuery } from "../app/route";
import { t as words } from "../chat/strings";
import { Rating, Transcript } from "../chat/Transcript";
import { common } from "../i18n/common";
import { whole } from "../i18n/format";
import { contacts } from "../live/floor";
import { Badge, Dialog, Facts, Loaded, Since, useLoad } from "../ui";
import { Alerts } from "./Alerts";
import { type Found, Marks, Sentiment, topicName } from "./marks";
import { t } from "./strings";

type Summary = Schema<"ConversationSummary">;

const refresh = 1000;

/** A conversation as analytics has it: masked, and marked with what each message met. It follows one that goes on. */
export function ConversationDialog({ id }: { id: string }) {
  const load = useLoad(
    (signal) => ok(api.GET("/v1/analytics/conversations/{id}", { params: { path: { id } }, signal })),
    [id],
    refresh,
  );
  return (
    <Dialog wide title={t.conversation} onClose={() => setQuery({ conversation: "" })}>
      <Loaded of={load}>{(c) => <Detail of={c} onChanged={load.reload} />}</Loaded>
    </Dialog>
  );
}

function Detail({ of: c, onChanged }: { of: Schema<"ConversationDetail">; onChanged: () => void }) {
  // It opens on the last message that raised an alert, which may be far from the end.
  useEffect(() => [...document.querySelectorAll(".said:has(.tone-bad)")].at(-1)?.scrollIntoView({ block: "nearest" }), []);
  const hidden = me.value?.role === "read_only" ? t.hidden : "";
  const said = c.findings.flatMap((f) =>
    f.kind === "message" ? { ...f, from: f.from ?? "customer", text: f.text || hidden } : [],
  );
  const rated = c.findings.find((f) => f.values?.rating);
  const live = [...contacts.value.values()].find((ct) => ct.chat_id === c.contact);
  const marks = (f: Found) => (
    <>
      {runsSite(me.value) && (
        <>
          {" "}
          · <a href={href("rules", "trace", { event: f.id })}>{t.trace}</a>
        </>
      )}
      <Marks of={f} />
    </>
  );
  return (
    <>
      <div class="conversation-facts">
        <Facts
          items={[
            [common.state, <Progress key="" of={c} />],
            [common.queue, c.queue],
            [common.agent, c.agent],
            [t.topics, c.topics.map(topicName).join(", ")],
            [t.sentiment, c.sentiment !== undefined && <Sentiment key="" of={c.sentiment} />],
            [t.quality, c.quality !== undefined && whole(c.quality)],
            [words.rating, rated && <Rating key="" of={rated.values?.rating ?? 0} />],
          ]}
        />
      </div>
      {rated?.text && <p class="prose">{rated.text}</p>}
      {c.alerts.length > 0 && (
        <div class="card card-flush">
          <Alerts brief of={c.alerts} onChanged={onChanged} />
        </div>
      )}
      {said.length > 0 ? <Transcript live of={said} marks={marks} /> : <p class="muted">{t.withoutMessages}</p>}
      <p class="hint">
        {t.masked} {live && <a href={href("callers", "", { queue: live.queue })}>{t.onFloor}</a>}
      </p>
    </>
  );
}

export function Progress({ of: c }: { of: Summary }) {
  if (c.imported) return <Badge>{t.imported}</Badge>;
  if (c.ended) return <Badge>{t.ended}</Badge>;
  if (!c.waiting_since) return <Badge tone="accent">{t.going}</Badge>;
  return (
    <Badge tone="warn">
      {t.waiting} <Since at={c.waiting_since} />
    </Badge>
  );
}
