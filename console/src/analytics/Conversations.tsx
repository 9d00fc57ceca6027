import { MessagesSquare } from "lucide-preact";
import { api, ok } from "../api/client";
import { common } from "../i18n/common";
import { blank, whole } from "../i18n/format";
import { Paged, usePages } from "../records/Paged";
import { Empty, Table } from "../ui";
import { Progress } from "./Conversation";
import { AlertBadge, Sentiment, ToConversation, topicName, when } from "./marks";
import { t } from "./strings";

const refresh = 3000;

/** The chats that fit a query, newest first. */
export function Conversations({
  query,
}: {
  query: { queue?: string; agent?: string; rule?: string; from?: string; to?: string };
}) {
  const found = usePages(
    (cursor, signal) => ok(api.GET("/v1/analytics/conversations", { params: { query: { ...query, cursor } }, signal })),
    [query],
    refresh,
  );
  return (
    <Paged of={found}>
      {(rows) => (
        <Table
          label={t.conversations}
          rows={rows}
          rowKey={(c) => c.contact}
          empty={
            <Empty icon={MessagesSquare} title={t.noConversations}>
              {t.noConversationsHelp}
            </Empty>
          }
          columns={[
            { title: t.latest, cell: (c) => <ToConversation id={c.contact}>{when(c.latest_at)}</ToConversation> },
            { title: common.state, minor: true, cell: (c) => <Progress of={c} /> },
            { title: common.queue, minor: true, cell: (c) => c.queue || blank },
            !query.agent && { title: common.agent, minor: true, cell: (c) => <span class="nowrap">{c.agent || blank}</span> },
            {
              title: t.topics,
              cell: (c) => (
                <span class="marks">
                  {c.topics.map(topicName).join(", ") || blank}
                  {c.flags.map((rule) => (
                    <AlertBadge key={rule} rule={rule} />
                  ))}
                </span>
              ),
            },
            { title: t.sentiment, numeric: true, cell: (c) => <Sentiment of={c.sentiment} /> },
            { title: t.quality, numeric: true, cell: (c) => whole(c.quality) },
          ]}
        />
      )}
    </Paged>
  );
}
