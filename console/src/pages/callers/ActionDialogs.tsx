import { useState } from "preact/hooks";
import { api, ok, type Schema } from "../../api/client";
import { me } from "../../api/identity";
import { contacts, queues } from "../../live/floor";
import { Button, Field, FormDialog, Notice, Segmented, textIn } from "../../ui";
import { callerOf, type ContactDialogProps, isWaiting, pathOf } from "./contact";
import { modeHelp, modes, t } from "./strings";

/** Says so as soon as a dialog's caller has been answered or has gone. */
export function Overtaken({ contactKey }: { contactKey: string }) {
  return isWaiting(contacts.value.get(contactKey)) ? null : <Notice tone="warn">{t.overtaken}</Notice>;
}

export function MoveDialog({ contact, onClose }: ContactDialogProps) {
  const others = [...queues.peek().values()].filter((q) => q.name !== contact.queue && q.open);
  const move = (form: FormData) =>
    ok(api.POST("/v1/contacts/{key}/move", { params: pathOf(contact), body: { queue: textIn(form, "queue") ?? "" } }));
  return (
    <FormDialog
      title={t.move(callerOf(contact))}
      submit={t.moveSubmit}
      onSubmit={move}
      done={t.moved}
      notice={<Overtaken contactKey={contact.key} />}
      onClose={onClose}
    >
      <Field label={t.moveTo} hint={others.length > 0 ? t.moveHelp : t.nowhere}>
        <select name="queue" required>
          {others.map((q) => (
            <option key={q.name} value={q.name}>
              {t.queueChoice(q.name, q.waiting, q.activities.idle)}
            </option>
          ))}
        </select>
      </Field>
    </FormDialog>
  );
}

const day = 86400;

export function PriorityDialog({ contact, onClose }: ContactDialogProps) {
  const [seconds, setSeconds] = useState(String(Math.round(contact.priority_seconds)));
  function toFront() {
    const rivals = [...contacts.peek().values()].filter((c) => isWaiting(c) && c.queue === contact.queue);
    const lead = (c: typeof contact) =>
      (Date.parse(contact.joined_at ?? "") - Date.parse(c.joined_at ?? "")) / 1000 + c.priority_seconds;
    setSeconds(String(Math.min(day, Math.ceil(rivals.reduce((most, c) => Math.max(most, lead(c)), 0)) + 1)));
  }
  const save = () => ok(api.PUT("/v1/contacts/{key}/priority", { params: pathOf(contact), body: { seconds: Number(seconds) } }));
  return (
    <FormDialog
      title={t.prioritise(callerOf(contact))}
      onSubmit={save}
      done={t.prioritised}
      notice={<Overtaken contactKey={contact.key} />}
      extra={<Button onClick={toFront}>{t.toFront}</Button>}
      onClose={onClose}
    >
      <Field label={t.headStart} hint={t.headStartHelp}>
        <input
          type="number"
          name="seconds"
          required
          min={-day}
          max={day}
          value={seconds}
          onInput={(e) => setSeconds(e.currentTarget.value)}
        />
      </Field>
    </FormDialog>
  );
}

type Mode = Schema<"Monitoring">["mode"];
const choices: Mode[] = ["listen", "whisper", "barge"];

export function MonitorDialog({ contact, onClose }: ContactDialogProps) {
  const [mode, setMode] = useState<Mode>("listen");
  const join = (form: FormData) =>
    ok(api.POST("/v1/contacts/{key}/monitor", { params: pathOf(contact), body: { agent: textIn(form, "agent") ?? "", mode } }));
  return (
    <FormDialog title={t.monitor(callerOf(contact))} submit={t.ringMe} onSubmit={join} done={t.ringing} onClose={onClose}>
      <div class="field">
        <Segmented
          label={t.mode}
          value={mode}
          options={choices.map((value) => ({ value, label: modes[value] }))}
          onChange={setMode}
        />
        <p class="hint">{modeHelp[mode]}</p>
      </div>
      <Field label={t.yourAgent} hint={t.yourAgentHelp}>
        <input type="text" name="agent" required autocomplete="on" spellcheck={false} defaultValue={me.value?.agent} />
      </Field>
    </FormDialog>
  );
}
