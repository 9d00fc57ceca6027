import "./callers.css";
import {
  ArrowRightLeft,
  Bot,
  ChevronsUp,
  CircleHelp,
  Eye,
  Headphones,
  Hourglass,
  ListTree,
  MessagesSquare,
  Phone,
  PhoneCall,
  PhoneIncoming,
  PhoneOff,
} from "lucide-preact";
import { useState } from "preact/hooks";
import { me, supervises, watches } from "../../api/identity";
import type { PageDef } from "../../app/page";
import { route, setQuery } from "../../app/route";
import { t as words } from "../../chat/strings";
import { common } from "../../i18n/common";
import { blank, clock, number } from "../../i18n/format";
import { named } from "../../i18n/strings";
import { type Contact, contacts } from "../../live/floor";
import { chosenQueue, Live, QueueFilter } from "../../live/Live";
import { chosenMedium } from "../../records/Filters";
import { Badge, Card, Empty, Page, RowButton, Segmented, Since, Table } from "../../ui";
import { MonitorDialog, MoveDialog, PriorityDialog } from "./ActionDialogs";
import { callerOf, isChat, isWaiting } from "./contact";
import { ReadDialog } from "./ReadDialog";
import { actions, chatPhases, modes, phases, t } from "./strings";
import { WhyDialog } from "./WhyDialog";

export const callersPage: PageDef = {
  path: "callers",
  title: () => t.title,
  icon: PhoneIncoming,
  group: "floor",
  allowed: watches,
  View: Callers,
};

const dialogs = { why: WhyDialog, move: MoveDialog, priority: PriorityDialog, monitor: MonitorDialog, read: ReadDialog };
type Open = (dialog: keyof typeof dialogs, contact: Contact) => void;

const looks = {
  waiting: { tone: "warn", icon: Hourglass },
  ringing: { tone: "accent", icon: PhoneIncoming },
  talking: { tone: "accent", icon: PhoneCall },
  menu: { tone: "neutral", icon: ListTree },
  ended: { tone: "neutral", icon: PhoneOff },
} as const;

const since = (c: Contact) => c.answered_at ?? c.joined_at ?? c.arrived_at;
const rank = (c: Contact) => Date.parse(since(c)) - (isWaiting(c) ? 1000 * c.priority_seconds : 0);

function Callers() {
  const [open, setOpen] = useState<{ dialog: keyof typeof dialogs; contact: Contact }>();
  const Dialog = open && dialogs[open.dialog];
  return (
    <Page title={t.title}>
      <Live>
        <List onOpen={(dialog, contact) => setOpen({ dialog, contact })} />
      </Live>
      {Dialog && <Dialog contact={open.contact} onClose={() => setOpen(undefined)} />}
    </Page>
  );
}

function List({ onOpen }: { onOpen: Open }) {
  const queue = chosenQueue();
  const medium = chosenMedium();
  const here = [...contacts.value.values()]
    .filter((c) => (!queue || c.queue === queue) && (!medium || c.medium === medium))
    .sort((a, b) => rank(a) - rank(b));
  const [waiting, talking] = [here.filter(isWaiting), here.filter((c) => c.state === "talking")];
  const lists = { all: [...waiting, ...here.filter((c) => !isWaiting(c))], waiting, talking };
  const titles = { all: common.all, waiting: phases.waiting, talking: phases.talking };
  const names = ["all", "waiting", "talking"] as const;
  const shown = names.find((name) => name === route.value.query.show) ?? "all";
  return (
    <>
      <div class="row">
        <Segmented
          label={common.state}
          value={shown}
          options={names.map((value) => ({ value, label: `${titles[value]} ${number(lists[value].length)}` }))}
          onChange={(show) => setQuery({ show })}
        />
        <QueueFilter />
        <select aria-label={words.medium} value={medium ?? ""} onChange={(e) => setQuery({ medium: e.currentTarget.value })}>
          <option value="">{words.both}</option>
          <option value="call">{words.calls}</option>
          <option value="chat">{words.chats}</option>
        </select>
      </div>
      <div class="callers">
        <Card flush>
          <Table
            windowed
            label={t.title}
            rows={lists[shown]}
            rowKey={(c) => c.key}
            empty={
              <Empty icon={PhoneOff} title={shown === "waiting" ? t.nobodyWaits : t.nobody}>
                {t.nobodyHelp}
              </Empty>
            }
            columns={[
              { title: common.caller, cell: (c) => <Caller contact={c} />, sort: (c) => c.caller },
              {
                title: common.queue,
                minor: true,
                width: "10%",
                cell: (c) => (c.moving_to ? `${c.queue} → ${c.moving_to}` : c.queue || blank),
                sort: (c) => c.queue,
              },
              {
                title: common.state,
                width: "var(--state-width)",
                cell: (c) => <Phase of={c} />,
                sort: (c) => c.state,
              },
              {
                title: common.duration,
                numeric: true,
                width: "var(--time-width)",
                cell: (c) => <Since at={since(c)} />,
                sort: (c) => -Date.parse(since(c)),
              },
              {
                title: t.priority,
                numeric: true,
                minor: true,
                width: "5.5rem",
                cell: (c) =>
                  c.priority_seconds ? (c.priority_seconds > 0 ? "+" : "−") + clock(Math.abs(c.priority_seconds)) : blank,
              },
              {
                title: common.agent,
                minor: true,
                width: "16%",
                cell: (c) => c.offers.map((o) => (o.role ? `${o.agent} (${named(modes, o.role)})` : o.agent)).join(", ") || blank,
              },
              { title: "", width: "var(--buttons-width)", cell: (c) => <Buttons contact={c} onOpen={onOpen} /> },
            ]}
          />
        </Card>
      </div>
    </>
  );
}

function Phase({ of: c }: { of: Contact }) {
  if (!isChat(c) || c.state === "waiting" || c.state === "ended")
    return <Badge {...looks[c.state]}>{c.held ? t.held : phases[c.state]}</Badge>;
  return (
    <Badge tone={looks[c.state].tone} icon={c.state === "menu" ? Bot : MessagesSquare}>
      {chatPhases[c.state]}
    </Badge>
  );
}

function Caller({ contact: c }: { contact: Contact }) {
  const kind = c.outbound ? t.outbound : c.callback ? t.callback : undefined;
  const notes = [
    kind,
    c.caller_name !== c.caller && c.caller_name,
    c.class === "returning" ? t.returning : c.class !== "new" && c.class,
  ]
    .filter(Boolean)
    .join(" · ");
  return (
    <span class="with-icon" title={`${callerOf(c)} ${notes}`}>
      {isChat(c) ? <MessagesSquare aria-label={words.chat} /> : <Phone />}
      <strong>{callerOf(c)}</strong> <span class="muted small minor">{notes}</span>
    </span>
  );
}

function Buttons({ contact, onOpen }: { contact: Contact; onOpen: Open }) {
  const [who, acts] = [callerOf(contact), supervises(me.value)];
  const offered = [
    isWaiting(contact) && ({ dialog: "why", icon: CircleHelp, label: t.why(who) } as const),
    acts && isWaiting(contact) && ({ dialog: "priority", icon: ChevronsUp, label: t.prioritise(who) } as const),
    acts && isWaiting(contact) && !contact.outbound && ({ dialog: "move", icon: ArrowRightLeft, label: t.move(who) } as const),
    acts && isChat(contact) && !isWaiting(contact) && ({ dialog: "read", icon: Eye, label: t.read(who) } as const),
    acts &&
      !isChat(contact) &&
      contact.state === "talking" &&
      ({ dialog: "monitor", icon: Headphones, label: t.monitor(who) } as const),
  ];
  return (
    <>
      {offered.map(
        (o) =>
          o && (
            <RowButton
              key={o.dialog}
              text={actions[o.dialog]}
              icon={o.icon}
              label={o.label}
              onClick={() => onOpen(o.dialog, contact)}
            />
          ),
      )}
    </>
  );
}
