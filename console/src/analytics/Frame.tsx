// What every analytics page stands in.
import "./analytics.css";
import { PowerOff } from "lucide-preact";
import type { ComponentProps } from "preact";
import { api, ok } from "../api/client";
import { Problem } from "../api/problem";
import { route } from "../app/route";
import { site } from "../live/floor";
import { Card, Empty, Loading, Notice, Page, useLoad } from "../ui";
import { ConversationDialog } from "./Conversation";
import { t } from "./strings";

const recheck = 10_000;

/** Says so if analytics is off or has stopped, since either would pass for a quiet day. It opens the conversation that the address names. */
export function Frame({ children, actions, add, ...page }: ComponentProps<typeof Page>) {
  // No rule has this name, so the answer has only its head, and nobody's words are read.
  const state = useLoad(
    (signal) => ok(api.GET("/v1/analytics/alerts", { params: { query: { rule: "-" } }, signal })),
    [],
    recheck,
  );
  const { conversation } = route.value.query;
  if (state.error instanceof Problem && state.error.status === 503 && / is off\b/.test(state.error.message)) {
    return (
      <Page {...page}>
        <Card>
          <Empty icon={PowerOff} title={t.off}>
            {t.offHelp}
          </Empty>
        </Card>
      </Page>
    );
  }
  return (
    <Page {...page} actions={actions} add={add}>
      {state.data?.stopped && <Notice tone="warn">{t.stopped}</Notice>}
      {site.value && (state.data || state.error) ? children : <Loading />}
      {conversation && <ConversationDialog key={conversation} id={conversation} />}
    </Page>
  );
}
