import { useComputed } from "@preact/signals";
import { CircleCheck, PhoneOutgoing } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, ok, type Schema } from "../../api/client";
import { me, supervises } from "../../api/identity";
import { href } from "../../app/route";
import { common, states } from "../../i18n/common";
import { clock } from "../../i18n/format";
import { agents, contacts, site } from "../../live/floor";
import { nameOf } from "../../records/contact";
import { Moment } from "../../records/Moment";
import { Paged, usePages } from "../../records/Paged";
import { Badge, Button, Card, type Column, doing, Empty, Field, FormDialog, Notice, Table, textIn, toast } from "../../ui";
import type { ReportProps } from "./Reports";
import { t } from "./strings";

type Call = Schema<"UnreturnedCall">;

const limit = 200;
const refresh = 4000;

export function Unreturned({ query, inputs }: ReportProps) {
  const list = usePages(
    (cursor, signal) => ok(api.GET("/v1/reports/unreturned", { params: { query: { ...query, cursor, limit } }, signal })),
    inputs,
    refresh,
  );
  const [calling, setCalling] = useState<Call>();
  const mayCall = supervises(me.value);

  // Who is calling whom, so that two people do not return one call. As text, it changes only when that does.
  const underWay = useComputed(() =>
    JSON.stringify([...contacts.value.values()].filter((c) => c.outbound).map((c) => [c.caller, c.agent])),
  ).value;
  const callers = new Map(JSON.parse(underWay) as [string, string][]);

  const columns: (Column<Call> | false)[] = [
    {
      title: common.caller,
      cell: (c) => (
        <>
          <a class="contact-link" href={href("history", c.key)}>
            {c.caller}
          </a>
          <span class="aside">{nameOf(c)}</span>
          <span class="aside phone-only">
            {c.queue} · <Moment at={c.abandoned_at} />
          </span>
        </>
      ),
    },
    {
      title: t.gaveUp,
      cell: (c) => <Moment at={c.abandoned_at} />,
      minor: true,
    },
    { title: common.queue, cell: (c) => c.queue, minor: true },
    { title: t.waited, cell: (c) => clock(c.wait_seconds), numeric: true, minor: true },
    { title: t.tries, cell: (c) => c.abandons, numeric: true, minor: true },
    mayCall &&
      Boolean(site.value?.can_call) && {
        title: "",
        cell: (c) =>
          callers.has(c.caller) ? (
            <Badge tone="accent" icon={PhoneOutgoing}>
              {t.calling(callers.get(c.caller) ?? "")}
            </Badge>
          ) : (
            <Button compact icon={PhoneOutgoing} aria-label={t.callNumber(c.caller)} onClick={() => setCalling(c)}>
              {t.call}
            </Button>
          ),
      },
  ];
  const empty = (
    <Empty icon={CircleCheck} title={t.allReturned}>
      {t.allReturnedHelp}
    </Empty>
  );
  return (
    <>
      {mayCall && !site.value?.can_call && <Notice>{t.cannotCall}</Notice>}
      <Card flush title={t.unreturned} about={t.unreturnedHelp}>
        <Paged of={list}>
          {(rows) => <Table label={t.unreturned} columns={columns} rows={rows} rowKey={(c) => c.key} empty={empty} />}
        </Paged>
      </Card>
      {calling && <PlaceCall call={calling} onClose={() => setCalling(undefined)} />}
    </>
  );
}

function PlaceCall({ call, onClose }: { call: Call; onClose: () => void }) {
  // The list stands still while the user chooses. Their own agent is first, and then those of the queue who are free.
  const [choices] = useState(() => {
    const own = me.value?.agent;
    const offThePhone = [...agents.value.values()].filter((a) => a.activity !== "ringing" && a.activity !== "talking");
    const rank = (a: (typeof offThePhone)[number]) =>
      a.id === own ? 0 : 1 + Number(doing(a).what !== "idle") + 2 * Number(!a.queues.includes(call.queue));
    return offThePhone.filter((a) => a.id === own || a.state !== "offline").toSorted((a, b) => rank(a) - rank(b));
  });
  async function place(form: FormData) {
    const agent = textIn(form, "agent") ?? "";
    await ok(api.POST("/v1/calls", { body: { agent, number: call.caller, queue: call.queue } }));
    toast(t.placed(agent));
  }
  return (
    <FormDialog title={t.callNumber(call.caller)} submit={t.call} onSubmit={place} onClose={onClose}>
      <Field label={common.agent} hint={t.callHelp}>
        <select name="agent" required>
          {choices.map((a) => (
            <option key={a.id} value={a.id}>{`${a.id} · ${states[doing(a).what]}`}</option>
          ))}
        </select>
      </Field>
      {choices.length === 0 && <Notice tone="warn">{t.noAgents}</Notice>}
    </FormDialog>
  );
}
