import { api, ok, type Schema } from "../../api/client";
import { Problem } from "../../api/problem";
import type { Source } from "../../edit/draft";
import { EditDialog } from "../../edit/EditDialog";
import { FlagField, LinesField, ProseField, TextField } from "../../edit/fields";
import { queues } from "../../live/floor";
import { everything } from "../../records/Paged";
import { Check } from "../../ui";
import { t } from "./strings";

interface Props {
  onChanged: () => void;
  onClose: () => void;
}

/** Adds an article if it is given none. */
export function ArticleDialog({ article, onChanged, onClose }: Props & { article?: Schema<"Article"> }) {
  const params = { path: { id: article?.id ?? "" } };
  const source: Source = {
    async read() {
      if (!article) return { doc: {} };
      const latest = await ok(api.GET("/v1/articles/{id}", { params }));
      return {
        doc: { title: latest.title, body: latest.body, questions: latest.questions, public: latest.public },
        tag: latest.version,
      };
    },
    write(doc, headers) {
      const body = doc as Schema<"ArticleDraft">;
      return (
        article ? ok(api.PUT("/v1/articles/{id}", { params, body, headers })) : ok(api.POST("/v1/articles", { body }))
      ).then(onChanged);
    },
  };
  const removal = article && {
    title: t.removeTitle(article.title),
    text: t.removeHelp,
    action: () => ok(api.DELETE("/v1/articles/{id}", { params })).then(onChanged),
  };
  return (
    <EditDialog title={article ? t.edit(article.title) : t.addArticle} source={source} removal={removal} onClose={onClose}>
      {(draft) => (
        <>
          <TextField draft={draft} at="title" label={t.heading} required />
          <ProseField draft={draft} at="body" label={t.text} hint={t.textHelp} />
          <LinesField draft={draft} at="questions" label={t.questions} hint={t.questionsHelp} />
          <FlagField draft={draft} at="public" label={t.publicHelp} />
        </>
      )}
    </EditDialog>
  );
}

/** Adds a canned reply if it is given none. */
export function ReplyDialog({ reply, onChanged, onClose }: Props & { reply?: Schema<"CannedReply"> }) {
  const params = { path: { id: reply?.id ?? "" } };
  const source: Source = {
    async read() {
      if (!reply) return { doc: {} };
      const all = await everything((query) => ok(api.GET("/v1/replies", { params: { query } })));
      const latest = all.find((r) => r.id === reply.id);
      if (!latest) throw new Problem(404, t.removed);
      return { doc: { title: latest.title, text: latest.text, queues: latest.queues }, tag: latest.version };
    },
    write(doc, headers) {
      const body = doc as Schema<"CannedReplyDraft">;
      return (reply ? ok(api.PUT("/v1/replies/{id}", { params, body, headers })) : ok(api.POST("/v1/replies", { body }))).then(
        onChanged,
      );
    },
  };
  const removal = reply && {
    title: t.removeTitle(reply.title),
    text: t.removeHelp,
    action: () => ok(api.DELETE("/v1/replies/{id}", { params })).then(onChanged),
  };
  return (
    <EditDialog title={reply ? t.edit(reply.title) : t.addReply} source={source} removal={removal} onClose={onClose}>
      {(draft) => {
        const chosen = (draft.get(["queues"]) ?? []) as string[];
        const toggle = (name: string) =>
          draft.set(["queues"], chosen.includes(name) ? chosen.filter((q) => q !== name) : [...chosen, name]);
        return (
          <>
            <TextField draft={draft} at="title" label={t.heading} hint={t.replyTitleHelp} required />
            <ProseField draft={draft} at="text" label={t.text} />
            <fieldset class="field">
              <legend>{t.queues}</legend>
              <div class="ticks">
                {[...new Set([...queues.peek().keys(), ...chosen])].map((name) => (
                  <Check key={name} label={name} checked={chosen.includes(name)} onChange={() => toggle(name)} />
                ))}
              </div>
              <p class="hint">{t.queuesHelp}</p>
            </fieldset>
          </>
        );
      }}
    </EditDialog>
  );
}
