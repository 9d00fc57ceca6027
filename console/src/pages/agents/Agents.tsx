import "./agents.css";
import { Pencil, SearchX, ToggleRight, Unplug, Users } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, ok } from "../../api/client";
import { isAdmin, me, supervises } from "../../api/identity";
import type { PageDef } from "../../app/page";
import { go, route, setQuery } from "../../app/route";
import { t as words } from "../../chat/strings";
import { SkillList } from "../../edit/Skills";
import { common } from "../../i18n/common";
import { blank } from "../../i18n/format";
import { type Agent, agents } from "../../live/floor";
import { Live, QueueFilter } from "../../live/Live";
import { inChosenStanding, standingColumns, Standings, team } from "../../live/team";
import { Badge, Button, Card, confirm, Empty, Page, RowButton, Table } from "../../ui";
import { AgentDialog } from "./AgentDialog";
import { SkillsDialog, StateDialog } from "./ChangeDialogs";
import { t } from "./strings";

export const agentsPage: PageDef = {
  path: "agents",
  title: () => t.title,
  icon: Users,
  group: "floor",
  allowed: supervises,
  View: Agents,
};

type Open = { dialog: "state" | "skills"; ids: string[] } | { dialog: "profile"; id?: string };

function matching(list: Agent[], search = ""): Agent[] {
  const sought = search.trim().toLowerCase();
  return sought
    ? list.filter((a) => [a.id, ...Object.keys(a.skills ?? {})].some((text) => text.toLowerCase().includes(sought)))
    : list;
}

function Agents() {
  const [open, setOpen] = useState<Open>();
  const close = () => setOpen(undefined);
  return (
    <Page title={t.title} add={isAdmin(me.value) && { text: t.add, onClick: () => setOpen({ dialog: "profile" }) }}>
      <Live>
        <List onOpen={setOpen} />
      </Live>
      {open?.dialog === "state" && <StateDialog ids={open.ids} onClose={close} />}
      {open?.dialog === "skills" && <SkillsDialog ids={open.ids} onClose={close} />}
      {open?.dialog === "profile" && <AgentDialog id={open.id} onClose={close} />}
    </Page>
  );
}

function List({ onOpen }: { onOpen: (open: Open) => void }) {
  const [ticked, setTicked] = useState<ReadonlySet<string>>(new Set());
  const found = matching(team(), route.value.query.search);
  const rows = inChosenStanding(found);
  // Only those who are listed are changed, whoever was ticked under another filter.
  const ids = rows.flatMap((a) => (ticked.has(a.id) ? a.id : []));
  const all = ids.length === rows.length;
  const toggle = (id: string) =>
    setTicked(new Set(ticked.has(id) ? [...ticked].filter((other) => other !== id) : [...ticked, id]));

  if (agents.value.size === 0) {
    return (
      <Card>
        <Empty icon={Users} title={t.none}>
          {isAdmin(me.value) ? t.noneHelp : t.noneAsk}
        </Empty>
      </Card>
    );
  }
  return (
    <>
      <div class="agent-filters">
        <input
          type="search"
          aria-label={t.search}
          placeholder={t.search}
          value={route.value.query.search ?? ""}
          onInput={(e) => setQuery({ search: e.currentTarget.value })}
        />
        <QueueFilter />
        <Standings of={found} />
      </div>
      <Card flush>
        <div class="selection row">
          <span class={ids.length ? undefined : "muted"}>{ids.length ? t.selected(ids.length) : t.listed(rows.length)}</span>
          <Button compact disabled={!ids.length} onClick={() => onOpen({ dialog: "state", ids })}>
            {t.setState}
          </Button>
          <Button compact disabled={!ids.length} onClick={() => onOpen({ dialog: "skills", ids })}>
            {t.changeSkills}
          </Button>
        </div>
        <Table
          windowed
          label={t.title}
          rows={rows}
          rowKey={(a) => a.id}
          rowClass={(a) => (ticked.has(a.id) ? "selected" : undefined)}
          empty={<Empty icon={SearchX} title={t.noMatch} actions={<Button onClick={() => go("agents")}>{t.showAll}</Button>} />}
          columns={[
            {
              title: t.selectAll,
              width: "var(--tick-width)",
              head: (
                <input
                  type="checkbox"
                  aria-label={t.selectAll}
                  checked={all}
                  indeterminate={!all && ids.length > 0}
                  onChange={() => setTicked(new Set(all ? [] : rows.map((a) => a.id)))}
                />
              ),
              cell: (a) => (
                <input type="checkbox" aria-label={t.select(a.id)} checked={ticked.has(a.id)} onChange={() => toggle(a.id)} />
              ),
            },
            {
              title: common.agent,
              width: "var(--id-width)",
              cell: (a) => <strong title={a.id}>{a.id}</strong>,
              sort: (a) => a.id,
            },
            ...standingColumns("var(--state-width)").map((c) => ({ ...c, minor: c.numeric })),
            {
              title: words.chats,
              width: "5.5rem",
              numeric: true,
              minor: true,
              cell: (a) => <Chats agent={a} />,
              sort: (a) => a.chats?.length ?? 0,
            },
            { title: common.skills, minor: true, cell: (a) => <SkillList skills={a.skills} /> },
            { title: "", width: "var(--buttons-width)", cell: (a) => <Buttons agent={a} onOpen={onOpen} /> },
          ]}
        />
      </Card>
    </>
  );
}

function Chats({ agent: a }: { agent: Agent }) {
  if (!a.chats_off || !a.chat_capacity || a.state === "offline")
    return <>{a.chat_capacity ? `${a.chats?.length ?? 0} / ${a.chat_capacity}` : blank}</>;
  return (
    <span title={t.offHelp}>
      <Badge tone="warn">{t.off}</Badge>
    </span>
  );
}

function Buttons({ agent: { id, activity }, onOpen }: { agent: Agent; onOpen: (open: Open) => void }) {
  const release = () =>
    confirm({
      title: t.releaseTitle(id),
      text: t.releaseHelp,
      submit: t.releaseSubmit,
      done: t.released(id),
      action: () => ok(api.POST("/v1/agents/{id}/release", { params: { path: { id } } })),
    });
  return (
    <>
      {activity !== "idle" && <RowButton text={t.releaseSubmit} icon={Unplug} label={t.release(id)} onClick={release} />}
      <RowButton
        text={common.state}
        icon={ToggleRight}
        label={t.stateOf(id)}
        onClick={() => onOpen({ dialog: "state", ids: [id] })}
      />
      <RowButton text={common.edit} icon={Pencil} label={t.edit(id)} onClick={() => onOpen({ dialog: "profile", id })} />
    </>
  );
}
