import { Check, CircleDot, Mic, MicOff, Pause, PhoneForwarded, Play, Undo2 } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { api, ok } from "../../api/client";
import { common } from "../../i18n/common";
import { clock } from "../../i18n/format";
import type { Contact } from "../../live/floor";
import { nameOf, numberOf } from "../../records/contact";
import { directions } from "../../records/strings";
import { act, Badge, Button, Facts, Notice } from "../../ui";
import { t } from "./strings";
import { Transfer } from "./Transfer";

export type Caller = Pick<Contact, "caller" | "caller_name">;

export function CallerHeading({ of }: { of: Caller }) {
  return (
    <div class="caller">
      <h2>{numberOf(of)}</h2>
      {nameOf(of) && <p>{nameOf(of)}</p>}
    </div>
  );
}

/** The contact for which the agent's phone is ringing, or on which they are. */
export function Call({ id, contact }: { id: string; contact: Contact }) {
  const mine = contact.offers.find((o) => o.agent === id);
  const serving = contact.state === "talking" && mine?.answered && !mine.role;
  const placed = contact.callback || contact.outbound;

  function advice() {
    if (mine?.role === "consult") return t.consultedBy(contact.agent);
    if (mine?.answered && (mine.role === "listen" || mine.role === "whisper" || mine.role === "barge")) return t[mine.role];
    // The floor learns that the agent has answered only when the customer does.
    if (contact.state !== "talking" && placed) return t.answerToDial;
    return t.answerPhone;
  }

  return (
    <section class={`card call tone-${contact.held ? "warn" : "accent"}`} aria-label={t.call}>
      <header class="heading">
        <CallerHeading of={contact} />
        <div class="row">
          {placed && <Badge>{contact.outbound ? directions.outbound : directions.callback}</Badge>}
          {contact.held && (
            <Badge tone="warn" icon={Pause}>
              {t.onHold}
            </Badge>
          )}
          {contact.recording && (
            <Badge tone={contact.recording_paused ? "warn" : "bad"} icon={contact.recording_paused ? MicOff : CircleDot}>
              {contact.recording_paused ? t.recordingPaused : t.recording}
            </Badge>
          )}
        </div>
      </header>
      <div class="card-body stack">
        <Facts
          items={[
            [common.queue, contact.queue],
            [t.waited, !contact.outbound && clock(contact.wait_seconds)],
            [t.dialled, !placed && contact.dialled],
            [t.class, contact.class],
          ]}
        />
        {serving ? <Controls id={id} contact={contact} /> : <Notice>{advice()}</Notice>}
      </div>
    </section>
  );
}

function Controls({ id, contact }: { id: string; contact: Contact }) {
  const [transferring, setTransferring] = useState(false);
  const params = { path: { key: contact.key } };
  const colleague = contact.offers.find((o) => o.role === "consult");
  const { held, recording_paused: paused } = contact;

  // The colleague who was being rung, so that the agent is told why the caller is back.
  const rung = useRef("");
  if (colleague) rung.current = colleague.answered ? "" : colleague.agent;
  else if (transferring) rung.current = "";

  // It is offered during a consultation too, since the caller's recording goes on.
  const recording = contact.recording && (
    <Button
      icon={paused ? Mic : MicOff}
      onClick={() => act(() => ok(api.PUT("/v1/contacts/{key}/recording", { params, body: { paused: !paused } })))}
    >
      {paused ? t.resumeRecording : t.pauseRecording}
    </Button>
  );
  if (colleague) {
    return (
      <>
        <Notice>{(colleague.answered ? t.withColleague : t.ringingColleague)(colleague.agent)}</Notice>
        <div class="row call-controls">
          <Button
            kind="primary"
            icon={Check}
            onClick={() => act(() => ok(api.POST("/v1/contacts/{key}/consult/complete", { params })))}
          >
            {t.handOver}
          </Button>
          <Button icon={Undo2} onClick={() => act(() => ok(api.POST("/v1/contacts/{key}/consult/cancel", { params })))}>
            {t.takeBack}
          </Button>
          {recording}
        </div>
      </>
    );
  }
  return (
    <div class="row call-controls">
      <Button
        kind={held ? "primary" : undefined}
        icon={held ? Play : Pause}
        onClick={() => act(() => ok(api.PUT("/v1/contacts/{key}/hold", { params, body: { held: !held } })))}
      >
        {held ? t.retrieve : t.hold}
      </Button>
      <Button icon={PhoneForwarded} onClick={() => setTransferring(true)}>
        {t.transfer}
      </Button>
      {recording}
      {rung.current && <Notice tone="warn">{t.notReached(rung.current)}</Notice>}
      {transferring && <Transfer id={id} contactKey={contact.key} onClose={() => setTransferring(false)} />}
    </div>
  );
}
