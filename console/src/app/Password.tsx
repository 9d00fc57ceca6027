import { api, ok } from "../api/client";
import { Field, FormDialog } from "../ui";
import { t } from "./strings";

export function PasswordDialog({ onClose }: { onClose: () => void }) {
  async function change(form: FormData) {
    const [current = "", next = "", again] = ["current", "new", "again"].map((name) => form.get(name) as string);
    if (next !== again) throw new Error(t.mismatch);
    await ok(api.PUT("/v1/session/password", { body: { current, new: next } }));
  }
  return (
    <FormDialog title={t.changePassword} onSubmit={change} done={t.passwordChanged} onClose={onClose}>
      <Field label={t.currentPassword}>
        <input name="current" type="password" required autocomplete="current-password" />
      </Field>
      <Field label={t.newPassword} hint={t.passwordHint}>
        <input name="new" type="password" required minLength={10} autocomplete="new-password" />
      </Field>
      <Field label={t.repeatPassword}>
        <input name="again" type="password" required autocomplete="new-password" />
      </Field>
    </FormDialog>
  );
}
