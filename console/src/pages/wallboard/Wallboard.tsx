import { LayoutDashboard } from "lucide-preact";
import { watches } from "../../api/identity";
import type { PageDef } from "../../app/page";
import { common } from "../../i18n/common";
import { queues } from "../../live/floor";
import { Card, Page, Table } from "../../ui";

export const wallboardPage: PageDef = {
  path: "wallboard",
  title: () => common.queue,
  icon: LayoutDashboard,
  group: "floor",
  allowed: watches,
  View: Wallboard,
};

function Wallboard() {
  return (
    <Page title={common.queue}>
      <Card flush>
        <Table
          label={common.queue}
          rows={[...queues.value.values()]}
          rowKey={(q) => q.name}
          columns={[
            { title: common.queue, cell: (q) => q.name },
            { title: common.waiting, numeric: true, cell: (q) => q.waiting },
          ]}
        />
      </Card>
    </Page>
  );
}
