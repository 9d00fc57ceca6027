import { useState } from "preact/hooks";
import { api, ok, type Schema } from "../../api/client";
import { isNumber } from "../../records/contact";
import { Check, Dialog, Field, FormDialog, Notice, textIn } from "../../ui";
import { t } from "./strings";

interface Props {
  number: string;
  onClose: () => void;
  /** Called once the user has read what was removed. */
  onErased: () => void;
}

export function Erase({ number, onClose, onErased }: Props) {
  const [done, setDone] = useState<Schema<"Erasure">>();
  if (done) {
    const close = () => {
      onClose();
      onErased();
    };
    return (
      <Dialog title={t.erasedTitle} onClose={close}>
        {done.contacts > 0 ? (
          <Notice tone="good">{t.erased(done.contacts, done.recordings_deleted)}</Notice>
        ) : (
          <Notice tone="warn">{t.erasedNothing}</Notice>
        )}
        {done.tickets > 0 && <Notice tone="good">{t.ticketsErased(done.tickets)}</Notice>}
        <Remaining text={t.recordingsLeft} items={done.recordings_left} />
        <Remaining text={t.similar} items={done.similar_numbers} />
      </Dialog>
    );
  }
  async function erase(form: FormData) {
    const who = textIn(form, "number") ?? "";
    setDone(await ok(api.POST("/v1/history/erasures", { body: isNumber(who) ? { number: who } : { customer: who } })));
    return false;
  }
  return (
    <FormDialog danger title={t.erase} submit={t.eraseNow} onSubmit={erase} onClose={onClose}>
      <p>{t.eraseHelp}</p>
      <Field label={t.eraseNumber} hint={t.eraseNumberHint}>
        <input name="number" required spellcheck={false} autocomplete="off" defaultValue={number} />
      </Field>
      <Check required label={t.eraseSure} />
    </FormDialog>
  );
}

function Remaining({ text, items }: { text: string; items: string[] }) {
  return items.length > 0 ? <Notice tone="warn">{[text, ...items].join("\n")}</Notice> : null;
}
