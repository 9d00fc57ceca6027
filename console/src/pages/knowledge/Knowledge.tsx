import "./knowledge.css";
import { BookOpen, MessageSquareQuote, Pencil } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, ok, type Schema } from "../../api/client";
import { me, runsSite } from "../../api/identity";
import type { PageDef } from "../../app/page";
import { go, route } from "../../app/route";
import { common } from "../../i18n/common";
import { byName, date, wholePercent } from "../../i18n/format";
import { Filters, isFiltered, NoMatch, TextFilter } from "../../records/Filters";
import { everything } from "../../records/Paged";
import { Badge, Card, Dialog, Empty, Loaded, Page, RowButton, Segmented, Table, useLoad } from "../../ui";
import { ArticleDialog, ReplyDialog } from "./Dialogs";
import { searchArticles } from "./search";
import { t } from "./strings";

export const knowledgePage: PageDef = {
  path: "knowledge",
  title: () => t.title,
  icon: BookOpen,
  group: "records",
  allowed: () => true,
  View: Knowledge,
};

type Article = Schema<"Article"> & { confidence?: number };
type Reply = Schema<"CannedReply">;
interface ListProps<T> {
  /** It loads again when this changes. */
  round: number;
  onEdit?: (item: T) => void;
}

function Knowledge() {
  const [round, setRound] = useState(0);
  const [open, setOpen] = useState<{ article?: Article; reply?: Reply }>();
  const shown = route.value.rest === "replies" ? "replies" : "articles";
  const edits = runsSite(me.value) || undefined;
  const dialog = { onChanged: () => setRound((n) => n + 1), onClose: () => setOpen(undefined) };
  return (
    <Page title={t.title} add={edits && { text: shown === "articles" ? t.addArticle : t.addReply, onClick: () => setOpen({}) }}>
      <div>
        <Segmented
          label={t.title}
          value={shown}
          options={(["articles", "replies"] as const).map((value) => ({ value, label: t[value] }))}
          onChange={(next) => go("knowledge", next)}
        />
      </div>
      <div class="knowledge-search">
        <Filters>
          <TextFilter
            key={shown}
            name="q"
            label={common.search}
            placeholder={shown === "articles" ? t.searchHint : t.replyHint}
          />
        </Filters>
      </div>
      <Card flush>
        {shown === "articles" ? (
          <Articles round={round} onEdit={edits && ((article) => setOpen({ article }))} />
        ) : (
          <Replies round={round} onEdit={edits && ((reply) => setOpen({ reply }))} />
        )}
      </Card>
      {open &&
        (shown === "articles" ? (
          <ArticleDialog article={open.article} {...dialog} />
        ) : (
          <ReplyDialog reply={open.reply} {...dialog} />
        ))}
    </Page>
  );
}

const byTitle = <T extends { title: string }>(all: T[]) => all.toSorted((a, b) => byName(a.title, b.title));

function editColumn<T extends { title: string }>(onEdit?: (item: T) => void) {
  const cell = (item: T) => (
    <RowButton text={common.edit} icon={Pencil} label={t.edit(item.title)} onClick={() => onEdit?.(item)} />
  );
  return Boolean(onEdit) && { title: "", cell };
}

function Articles({ round, onEdit }: ListProps<Article>) {
  const { q } = route.value.query;
  const [reading, setReading] = useState<Article>();
  const load = useLoad<Article[]>(
    (signal) =>
      q
        ? searchArticles(q, 20, signal)
        : everything((query) => ok(api.GET("/v1/articles", { params: { query }, signal }))).then(byTitle),
    [q, round],
  );
  const empty = isFiltered() ? (
    <NoMatch />
  ) : (
    <Empty icon={BookOpen} title={t.noArticles}>
      {t.noArticlesHelp}
    </Empty>
  );
  const title = (a: Article) => (
    <>
      <button type="button" class="as-link" onClick={() => setReading(a)}>
        {a.title}
      </button>
      <span class="excerpt">{a.body}</span>
    </>
  );
  return (
    <>
      <Loaded of={load}>
        {(rows) => (
          <Table
            label={t.articles}
            rows={rows}
            rowKey={(a) => a.id}
            empty={empty}
            columns={[
              { title: t.heading, cell: title },
              Boolean(q) && { title: t.match, numeric: true, cell: (a) => wholePercent(a.confidence) },
              {
                title: t.readers,
                minor: true,
                cell: (a) => (a.public ? <Badge tone="good">{t.public}</Badge> : <Badge tone="warn">{t.internal}</Badge>),
              },
              { title: t.updated, minor: true, cell: (a) => <span class="nowrap">{date(a.updated_at)}</span> },
              editColumn(onEdit),
            ]}
          />
        )}
      </Loaded>
      {reading && (
        <Dialog wide title={reading.title} onClose={() => setReading(undefined)}>
          <p class="prose">{reading.body}</p>
        </Dialog>
      )}
    </>
  );
}

function Replies({ round, onEdit }: ListProps<Reply>) {
  const sought = route.value.query.q?.toLowerCase() ?? "";
  const load = useLoad(
    (signal) => everything((query) => ok(api.GET("/v1/replies", { params: { query }, signal }))).then(byTitle),
    [round],
  );
  const empty = isFiltered() ? (
    <NoMatch />
  ) : (
    <Empty icon={MessageSquareQuote} title={t.noReplies}>
      {t.noRepliesHelp}
    </Empty>
  );
  const title = (r: Reply) => (
    <>
      <strong class="breaks">{r.title}</strong>
      <span class="excerpt">{r.text}</span>
    </>
  );
  return (
    <Loaded of={load}>
      {(all) => (
        <Table
          label={t.replies}
          rows={all.filter((r) => `${r.title} ${r.text}`.toLowerCase().includes(sought))}
          rowKey={(r) => r.id}
          empty={empty}
          columns={[
            { title: t.heading, cell: title },
            { title: t.queues, minor: true, cell: (r) => r.queues?.join(", ") || common.allQueues },
            editColumn(onEdit),
          ]}
        />
      )}
    </Loaded>
  );
}
