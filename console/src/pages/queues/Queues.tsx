import { Lock, LockOpen, Pencil, Rows3 } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, ok } from "../../api/client";
import { me, runsSite, supervises } from "../../api/identity";
import type { PageDef } from "../../app/page";
import { href } from "../../app/route";
import { SkillList } from "../../edit/Skills";
import { common } from "../../i18n/common";
import { dateTime, number } from "../../i18n/format";
import { named } from "../../i18n/strings";
import { type Queue, queues } from "../../live/floor";
import { Live } from "../../live/Live";
import { act, Button, Card, Empty, Page, RowButton, Table } from "../../ui";
import { ClosureDialog } from "./ClosureDialog";
import { QueueDialog } from "./QueueDialog";
import { QueueStatus } from "./QueueStatus";
import { strategies, t } from "./strings";

export const queuesPage: PageDef = {
  path: "queues",
  title: () => t.title,
  icon: Rows3,
  group: "floor",
  allowed: supervises,
  View: Queues,
};

type Open = { dialog: "edit"; name?: string } | { dialog: "close"; name: string };

function Queues() {
  const [open, setOpen] = useState<Open>();
  const close = () => setOpen(undefined);
  return (
    <Page title={t.title} add={runsSite(me.value) && { text: t.add, onClick: () => setOpen({ dialog: "edit" }) }}>
      <Live>
        <List onOpen={setOpen} />
      </Live>
      {open?.dialog === "edit" && <QueueDialog name={open.name} onClose={close} />}
      {open?.dialog === "close" && <ClosureDialog name={open.name} onClose={close} />}
    </Page>
  );
}

const staff = (q: Queue) => q.agents.ready + q.agents.paused + q.agents.offline;

function List({ onOpen }: { onOpen: (open: Open) => void }) {
  return (
    <Card flush>
      <Table
        label={t.title}
        rows={[...queues.value.values()]}
        rowKey={(q) => q.name}
        empty={
          <Empty icon={Rows3} title={t.none}>
            {t.noneHelp}
          </Empty>
        }
        columns={[
          { title: common.queue, cell: (q) => <strong>{q.name}</strong>, sort: (q) => q.name },
          { title: common.state, cell: (q) => <Status queue={q} /> },
          { title: t.needs, minor: true, cell: (q) => <SkillList skills={q.skills} none={t.anyAgent} /> },
          { title: t.strategy, minor: true, cell: (q) => named(strategies, q.strategy) },
          {
            title: common.waiting,
            numeric: true,
            minor: true,
            cell: (q) => <a href={href("callers", "", { queue: q.name })}>{number(q.waiting)}</a>,
            sort: (q) => q.waiting,
          },
          {
            title: t.ready,
            numeric: true,
            minor: true,
            cell: (q) => <a href={href("agents", "", { queue: q.name })}>{t.outOf(q.agents.ready, staff(q))}</a>,
            sort: (q) => q.agents.ready,
          },
          { title: "", cell: (q) => <Buttons queue={q} onOpen={onOpen} /> },
        ]}
      />
    </Card>
  );
}

function Status({ queue }: { queue: Queue }) {
  const c = queue.closure;
  return (
    <>
      <QueueStatus queue={queue} />
      {c && (
        <p class="hint">{[c.note, t.closedBy(c.by ?? ""), c.until && t.until(dateTime(c.until))].filter(Boolean).join(" · ")}</p>
      )}
    </>
  );
}

function Buttons({ queue: { name, closure }, onOpen }: { queue: Queue; onOpen: (open: Open) => void }) {
  const reopen = () => act(() => ok(api.DELETE("/v1/queues/{name}/closure", { params: { path: { name } } })), t.reopened(name));
  return (
    <>
      <Button compact icon={closure ? LockOpen : Lock} onClick={closure ? reopen : () => onOpen({ dialog: "close", name })}>
        {closure ? t.reopen : t.closeNow}
      </Button>
      <RowButton text={common.edit} icon={Pencil} label={t.edit(name)} onClick={() => onOpen({ dialog: "edit", name })} />
    </>
  );
}
