import { explainConflict } from "../../admin/conflict";
import { api, ok, type Schema } from "../../api/client";
import { common } from "../../i18n/common";
import { Check, Field, FormDialog, Loaded, textIn, useLoad } from "../../ui";
import { t } from "./strings";

interface Props {
  hook?: Schema<"Webhook">;
  onChanged: () => void;
  onSecret: (secret: string) => void;
  onClose: () => void;
}

export function WebhookDialog({ hook, onChanged, onSecret, onClose }: Props) {
  const known = useLoad((signal) => ok(api.GET("/v1/webhook-types", { signal })), []);
  // Its own stay on offer, so that a pattern such as holdfast.contact.* outlasts an edit.
  const types = [...new Set([...(hook?.types ?? []), ...(known.data?.items ?? [])])];

  async function save(form: FormData) {
    const body = {
      url: textIn(form, "url") ?? "",
      description: textIn(form, "description"),
      types: form.getAll("types") as string[],
      disabled: !form.has("on"),
      skip_refused: form.has("skip"),
    };
    if (hook)
      await ok(
        api.PUT("/v1/webhooks/{id}", { params: { path: { id: hook.id }, header: { "If-Match": hook.version } }, body }),
      ).catch(explainConflict);
    else onSecret((await ok(api.POST("/v1/webhooks", { body }))).secret);
    onChanged();
  }
  return (
    <FormDialog wide title={hook ? t.edit : t.add} onSubmit={save} done={hook && common.saved} onClose={onClose}>
      <Field label={t.url} hint={t.urlHint}>
        <input name="url" type="url" required autocomplete="off" placeholder="https://" defaultValue={hook?.url} />
      </Field>
      <Field label={t.description}>
        <input name="description" autocomplete="off" defaultValue={hook?.description} />
      </Field>
      <Check name="on" label={t.on} defaultChecked={!hook?.disabled} />
      <Check name="skip" label={t.skip} defaultChecked={hook?.skip_refused} />
      <fieldset class="field">
        <legend>{t.events}</legend>
        <div class="ticks wide">
          {types.map((type) => (
            <Check
              key={type}
              name="types"
              value={type}
              label={type.replace(/^holdfast\./, "")}
              defaultChecked={hook?.types.includes(type)}
            />
          ))}
        </div>
        <Loaded of={known}>{() => <p class="hint">{t.eventsHint}</p>}</Loaded>
      </fieldset>
    </FormDialog>
  );
}
