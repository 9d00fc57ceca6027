import { useState } from "preact/hooks";
import { api, ok, type Schema } from "../../api/client";
import { Options } from "../../live/Live";
import { Field, FormDialog, Loaded, textIn, useLoad } from "../../ui";
import { t } from "./strings";

export const useDepartments = () =>
  useLoad(async (signal) => (await ok(api.GET("/v1/departments", { signal }))).items.map((d) => d.name), []);

interface Props {
  /** The contact that it comes from, if any. */
  contactKey?: string;
  /** What the form starts with. */
  proposed?: Schema<"ProposedTicket">;
  onRaised: (ticket: Schema<"Ticket">) => void;
  onClose: () => void;
}

export function RaiseTicket({ contactKey, proposed, onRaised, onClose }: Props) {
  const departments = useDepartments();
  const [chosen, setChosen] = useState(proposed?.department);
  async function raise(form: FormData) {
    const [subject = "", department = "", description, customer] = ["subject", "department", "description", "customer"].map(
      (name) => textIn(form, name),
    );
    onRaised(await ok(api.POST("/v1/tickets", { body: { subject, department, description, customer, contact: contactKey } })));
  }
  return (
    <FormDialog title={t.raise} submit={t.raiseSubmit} done={t.raised} onSubmit={raise} onClose={onClose}>
      <Field label={t.subject}>
        <input name="subject" defaultValue={proposed?.subject} required autocomplete="off" />
      </Field>
      <Loaded of={departments}>
        {(names) => (
          <Field label={t.department}>
            <select
              name="department"
              required
              value={chosen || (names.length === 1 ? names[0] : "")}
              onChange={(e) => setChosen(e.currentTarget.value)}
            >
              {names.length > 1 && <option value="">{t.choose}</option>}
              <Options of={names} />
            </select>
          </Field>
        )}
      </Loaded>
      {!contactKey && (
        <Field label={t.customer} hint={t.customerHelp}>
          <input name="customer" autocomplete="off" spellcheck={false} />
        </Field>
      )}
      <Field label={t.description}>
        <textarea name="description" defaultValue={proposed?.description} rows={4} />
      </Field>
    </FormDialog>
  );
}
