import { api, ok, type Schema, tagged } from "../../api/client";
import { asConfig } from "../../edit/config";
import type { Draft, Source } from "../../edit/draft";
import { EditDialog } from "../../edit/EditDialog";
import { ChoiceField, FlagField, NumberField, TextField } from "../../edit/fields";
import { t as editing } from "../../edit/strings";
import { common } from "../../i18n/common";
import { named } from "../../i18n/strings";
import { Field, useLoad } from "../../ui";
import { events, t } from "./strings";
import { Trial } from "./Trial";

type Rule = Schema<"Rule">;
type Book = Schema<"Rulebook">;
type Key = Schema<"RuleFault">["key"];

const route = "/v1/config/rules/{name}";
const typingPause = 250;

const check = async (body: Rule, signal?: AbortSignal) =>
  (await ok(api.POST("/v1/analytics/rules/check", { body, signal }))).faults;

/** Adds a rule if there is none. Saving a built-in one makes the tenant's own of that name. */
export function RuleDialog({ rule, book, onClose }: { rule?: Schema<"RuleInForce">; book: Book; onClose: () => void }) {
  const params = { path: { name: rule?.name ?? "" } };
  const { name, on = "customer_message", when, value, weight, alert } = rule ?? {};
  const source: Source = {
    read: async () => (rule?.own ? tagged(api.GET(route, { params })) : { doc: { name, on, when, value, weight, alert } }),
    async write(doc, headers) {
      const body = doc as Rule;
      if (!rule && book.rules.some((r) => r.name === body.name)) throw new Error(editing.taken);
      if ((await check(body)).length > 0) throw new Error(t.hasFaults);
      return ok(api.PUT(route, { params: { path: { name: body.name } }, headers, ...asConfig(doc) }));
    },
  };
  const removal = rule?.own && {
    title: t.removeTitle(rule.name),
    text: rule.built_in ? t.restoreHelp : t.removeHelp,
    done: t.removed,
    action: () => ok(api.DELETE(route, { params })),
  };
  return (
    <EditDialog title={rule ? t.edit(rule.name) : t.add} source={source} removal={removal} onClose={onClose}>
      {(draft) => <Fields draft={draft} book={book} unnamed={!rule} />}
    </EditDialog>
  );
}

function Fields({ draft, book, unnamed }: { draft: Draft; book: Book; unnamed: boolean }) {
  const rule = { ...draft.doc, name: draft.doc.name ?? "untitled" } as Rule; // So that it can be tried before it has a name.
  const checked = useLoad(
    async (signal) => {
      await new Promise((done) => setTimeout(done, typingPause));
      return { rule, faults: signal.aborted ? [] : await check(rule, signal) };
    },
    [JSON.stringify(rule)],
  ).data;
  const faults = (key: Key) =>
    checked?.faults.map((f, i) => f.key === key && <Fault key={i} of={f} source={String(checked.rule[key] ?? "")} />);
  const expression = (key: "when" | "value", label: string, hint: string, placeholder: string) => (
    <div class={`expression expression-${key}`}>
      <Field label={label} hint={hint}>
        <textarea
          name={key}
          class="mono"
          rows={1}
          spellcheck={false}
          autocapitalize="none"
          placeholder={placeholder}
          aria-invalid={checked?.faults.some((f) => f.key === key)}
          defaultValue={rule[key]}
          onInput={({ currentTarget: box }) => draft.set([key], box.value.trim() ? box.value : undefined)}
        />
      </Field>
      {faults(key)}
    </div>
  );
  const options = Object.fromEntries([
    ...(rule.on ? [] : [["", ""]]),
    ...book.events.map((e) => [e.name, named(events, e.name)]),
  ]) as Record<string, string>;
  const facts = book.events.find((e) => e.name === rule.on)?.facts.join(", ") ?? "";
  return (
    <>
      <div class="columns pairs">
        {unnamed && (
          <div>
            <TextField draft={draft} at="name" label={common.name} hint={t.nameHelp} required />
            {faults("name")}
          </div>
        )}
        <div>
          <ChoiceField draft={draft} at="on" label={t.on} options={options} />
          {faults("on")}
        </div>
      </div>
      {expression("when", t.when, t.whenHelp(facts), "true")}
      <div class="columns pairs">
        {expression("value", t.value, t.valueHelp, "1")}
        <NumberField
          draft={draft}
          at="weight"
          label={t.weight}
          hint={t.weightHelp}
          unit="count"
          min={-100}
          max={100}
          placeholder="0"
        />
      </div>
      <div class="row checks">
        <FlagField draft={draft} at="alert" label={t.alert} />
        <FlagField draft={draft} at="disabled" label={t.disabled} />
      </div>
      <Trial key={JSON.stringify(rule)} rule={rule} disabled={Boolean(checked?.faults.length)} />
    </>
  );
}

/** How many characters of its line are shown on each side of a fault. */
const around = 30;

function Fault({ of: { line, column = 1, cause }, source }: { of: Schema<"RuleFault">; source: string }) {
  const characters = Array.from(source.split("\n")[(line ?? 1) - 1] ?? "");
  const at = column - 1;
  const part = (from: number, to: number) => characters.slice(Math.max(0, from), to).join("");
  return (
    <div class="fault" role="alert">
      {line && (
        <code>
          {at > around && "…"}
          {part(at - around, at)}
          <mark>{characters[at] ?? " "}</mark>
          {part(at + 1, at + around)}
          {at + around < characters.length && "…"}
        </code>
      )}
      <p>
        {line && t.at(line, column)}
        {cause}
      </p>
    </div>
  );
}
