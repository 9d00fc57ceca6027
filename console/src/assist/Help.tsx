import "./assist.css";
import { signal } from "@preact/signals";
import { ScrollText, TicketPlus } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { api, ok } from "../api/client";
import { describe } from "../api/problem";
import { time } from "../i18n/format";
import { RaiseTicket, useDepartments } from "../pages/tickets/RaiseTicket";
import { act, Button, Card, Field, useLoad } from "../ui";
import { isOver, type Job } from "./status";
import { kinds, t } from "./strings";

/** The latest job of one kind for a contact, so that a reload does not pay for it again. */
function useLatest(contact: string, kind: Job["kind"]) {
  const [busy, setBusy] = useState(false);
  const [asking, setAsking] = useState(false);
  const load = useLoad(
    (abort) => ok(api.GET("/v1/assist/jobs", { params: { query: { contact, kind, limit: 1 } }, signal: abort })),
    [contact, kind],
    busy ? 1000 : undefined,
  );
  useEffect(() => load.data && setBusy(load.data.items.some((job) => !isOver(job))), [load.data]);
  async function submit(text: string) {
    setAsking(true);
    await ok(api.POST("/v1/assist/jobs", { body: { kind, contact, text } })).finally(() => setAsking(false));
    setBusy(true);
    load.reload();
  }
  return { job: load.data?.items[0], error: load.error, busy: busy || asking, submit };
}

type Latest = ReturnType<typeof useLatest>;

/** The jobs whose tickets this tab has raised. */
const raised = signal<string[]>([]);

interface Props {
  contactKey: string;
  /** A call has no transcript, so the model works from the agent's notes. */
  call?: boolean;
  /** Without it, no ticket is proposed. */
  onRaised?: () => void;
}

/** A contact's summary, and a ticket to look over and raise. */
export function Help({ contactKey, call, onRaised }: Props) {
  const [summary, ticket] = [useLatest(contactKey, "summary"), useLatest(contactKey, "ticket")];
  const [notes, setNotes] = useState("");
  const [raising, setRaising] = useState(false);
  const proposes = Boolean(useDepartments().data?.length && onRaised);
  const [proposal, proposed] = [ticket.job?.id ?? "", ticket.job?.ticket];

  const button = (of: Latest, icon: typeof ScrollText, text: string) => {
    const able = !of.busy && (!call || notes.trim() !== "");
    return (
      <Button compact icon={icon} aria-disabled={!able} onClick={() => able && act(() => of.submit(notes))}>
        {text}
      </Button>
    );
  };
  function onDone() {
    raised.value = [...raised.value, proposal];
    onRaised?.();
  }
  return (
    <Card title={t.title}>
      {call && (
        <Field label={t.notes}>
          <textarea rows={3} value={notes} onInput={(e) => setNotes(e.currentTarget.value)} />
        </Field>
      )}
      <div class="row">
        {button(summary, ScrollText, t.summarise)}
        {proposes && button(ticket, TicketPlus, t.propose)}
      </div>
      <Result of={summary} title={kinds.summary} />
      {proposes && (ticket.busy || !raised.value.includes(proposal)) && (
        <Result of={ticket} title={t.proposal(proposed?.subject ?? "")}>
          <Button compact onClick={() => setRaising(true)}>
            {t.review}
          </Button>
        </Result>
      )}
      {raising && <RaiseTicket contactKey={contactKey} proposed={proposed} onRaised={onDone} onClose={() => setRaising(false)} />}
    </Card>
  );
}

function Result({ of: { job, error, busy }, title, children }: { of: Latest; title: string; children?: ComponentChildren }) {
  if (busy) {
    return (
      <output class="hint">
        <span class="spinner" />
        {t.waiting}
      </output>
    );
  }
  if (error || job?.error) return <output class="hint refused">{job?.error ? t.failed(job.error) : describe(error)}</output>;
  if (job?.state !== "succeeded") return null;
  return (
    <div class="helped">
      <strong>{title}</strong>
      <p class="prose" dir="auto">
        {job.text}
      </p>
      <p class="hint">
        {[t.writtenAt(time(job.ended_at)), job.input_cut && t.inputCut, job.output_cut && t.outputCut].filter(Boolean).join(" ")}
      </p>
      {children}
    </div>
  );
}
