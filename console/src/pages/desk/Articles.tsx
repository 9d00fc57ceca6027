import { CornerDownLeft } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, ok } from "../../api/client";
import { describe } from "../../api/problem";
import { type Chat, fromCustomer, isOpen } from "../../live/chats";
import { Badge, Button, Card, useLoad } from "../../ui";
import { searchArticles } from "../knowledge/search";
import { t as knowledge } from "../knowledge/strings";
import { insert } from "./Composer";
import { t } from "./sideStrings";

const shown = 3;
/** How far back a suggestion may come from, since "thanks" or an order's number matches nothing. */
const recent = 3;
/** A match of less has only a stray word in common. */
const likely = 0.25;

async function suggest(said: string[], signal: AbortSignal) {
  for (const text of said.toReversed()) {
    const found = (await searchArticles(text, shown, signal)).filter((a) => a.confidence >= likely);
    if (found.length > 0) return found;
  }
  return [];
}

/** Articles that fit what the customer has written, or what the agent looks for. It is left out on a site that has none. */
export function Articles({ chat }: { chat?: Chat }) {
  const [sought, setSought] = useState("");
  const said = chat
    ? fromCustomer(chat)
        .slice(-recent)
        .map((m) => m.text)
    : [];
  const any = useLoad((signal) => ok(api.GET("/v1/articles", { params: { query: { limit: 1 } }, signal })), []).data?.items
    .length;
  const found = useLoad(
    (signal) => (!any ? Promise.resolve([]) : sought ? searchArticles(sought, 2 * shown, signal) : suggest(said, signal)),
    [any, sought || said.join("\n")],
  );
  if (!any) return null;
  const lack = found.error ? describe(found.error) : sought ? knowledge.noMatch : chat && t.noSuggestions;
  const search = (
    <input
      type="search"
      class="side-search"
      aria-label={knowledge.search}
      placeholder={knowledge.search}
      onInput={(e) => setSought(e.currentTarget.value.trim())}
    />
  );
  return (
    <Card flush title={knowledge.articles} actions={search}>
      <ul class="earlier articles">
        {found.data?.map((article) => (
          <li key={article.id}>
            <details>
              <summary>
                {article.title} {!article.public && <Badge tone="warn">{knowledge.internal}</Badge>}
              </summary>
              <p class="prose">{article.body}</p>
            </details>
            {chat && isOpen(chat) && article.public && (
              <Button
                compact
                kind="quiet"
                icon={CornerDownLeft}
                label={t.insertOne(article.title)}
                onClick={() => insert(chat.id, article.body)}
              >
                {t.insert}
              </Button>
            )}
          </li>
        ))}
      </ul>
      {!found.data?.length && lack && <p class="quiet-line">{lack}</p>}
    </Card>
  );
}
