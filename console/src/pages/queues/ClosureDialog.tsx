import { api, ok } from "../../api/client";
import { isAdmin, me } from "../../api/identity";
import { now, site } from "../../live/floor";
import { Options } from "../../live/Live";
import { Check, Field, FormDialog, Loaded, textIn, useLoad } from "../../ui";
import { t } from "./strings";

const lengths = [15, 30, 60, 120, 240, 480];

export function ClosureDialog({ name, onClose }: { name: string; onClose: () => void }) {
  const params = { path: { name } };
  const options = useLoad(() => ok(api.GET("/v1/queues/{name}/closure", { params })), []);
  const others = (site.value?.queues ?? []).filter((other) => other !== name);

  function close(form: FormData) {
    const [to, minutes] = [textIn(form, "to") ?? "", Number(textIn(form, "minutes") ?? 0)];
    const body = {
      note: textIn(form, "note"),
      sound: textIn(form, "sound"),
      queue: /^queue:(.+)/.exec(to)?.[1],
      transfer: /^transfer:(.+)/.exec(to)?.[1],
      clear: form.has("clear"),
      until: minutes ? new Date(now.peek() + minutes * 60_000).toISOString() : undefined,
    };
    return ok(api.PUT("/v1/queues/{name}/closure", { params, body }));
  }

  return (
    <FormDialog title={t.closeTitle(name)} submit={t.closeNow} danger onSubmit={close} done={t.isClosed(name)} onClose={onClose}>
      <Field label={t.note} hint={t.noteHelp}>
        <input name="note" maxLength={500} autocomplete="off" />
      </Field>
      <Loaded of={options}>
        {({ sounds, transfers }) => (
          <>
            {isAdmin(me.value) ? (
              <Field label={t.sound} hint={t.soundHelp}>
                <input type="text" name="sound" list="sounds" autocomplete="off" spellcheck={false} placeholder={t.usualSound} />
                <datalist id="sounds">
                  <Options of={sounds} />
                </datalist>
              </Field>
            ) : (
              <Field label={t.sound}>
                <select name="sound">
                  <option value="">{t.usualSound}</option>
                  <Options of={sounds} />
                </select>
              </Field>
            )}
            <Field label={t.goTo}>
              <select name="to">
                <option value="">{t.usualWay}</option>
                {others.map((queue) => (
                  <option key={queue} value={`queue:${queue}`}>
                    {t.toQueue(queue)}
                  </option>
                ))}
                {transfers.map((to) => (
                  <option key={to} value={`transfer:${to}`}>
                    {t.toExtension(to)}
                  </option>
                ))}
              </select>
            </Field>
          </>
        )}
      </Loaded>
      <Field label={t.reopens}>
        <select name="minutes">
          <option value="">{t.byHand}</option>
          {lengths.map((minutes) => (
            <option key={minutes} value={minutes}>
              {minutes < 60 ? t.inMinutes(minutes) : t.inHours(minutes / 60)}
            </option>
          ))}
        </select>
      </Field>
      <Check name="clear" label={t.clear} />
    </FormDialog>
  );
}
