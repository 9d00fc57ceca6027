import "./edit.css";
import { Check, Field } from "../ui";
import type { Draft } from "./draft";
import { t } from "./strings";

interface Props {
  draft: Draft;
  /** Keys, with dots between them. */
  at: string;
  label: string;
  hint?: string;
}

interface InputProps {
  required?: boolean;
  readOnly?: boolean;
  placeholder?: string;
  min?: number;
  max?: number;
}

const textOf = (value: unknown) => (typeof value === "string" || typeof value === "number" ? String(value) : "");

const unitSeconds: Record<string, number> = { d: 86400, h: 3600, m: 60, s: 1, ms: 0.001 };
const secondsOf = (duration: string) =>
  [...duration.matchAll(/([\d.]+)(ms|[dhms])/g)].reduce((sum, [, n, unit = ""]) => sum + Number(n) * (unitSeconds[unit] ?? 0), 0);

/** How each kind of number is shown, and how the configuration spells it. */
const units = {
  count: { show: Number, spell: Number, step: 1 },
  percent: { show: parseFloat, spell: (n: number) => `${n}%`, step: 1 },
  seconds: { show: secondsOf, spell: (n: number) => `${n}s`, step: "any" },
  days: { show: (text: string) => secondsOf(text) / 86400, spell: (n: number) => `${n}d`, step: 1 },
};

// The inputs take a default value: once typed in they keep the user's text, and until then they follow the document.

export function TextField({ draft, at, label, hint, ...input }: Props & InputProps & { list?: string }) {
  const path = at.split(".");
  return (
    <Field label={label} hint={hint}>
      <input
        type="text"
        name={at}
        autocomplete="off"
        spellcheck={false}
        defaultValue={textOf(draft.get(path))}
        onInput={(e) => draft.set(path, e.currentTarget.value.trim() || undefined)}
        {...input}
      />
    </Field>
  );
}

export function NumberField({ draft, at, label, hint, unit, ...input }: Props & InputProps & { unit: keyof typeof units }) {
  const path = at.split(".");
  const { show, spell, step } = units[unit];
  const text = textOf(draft.get(path));
  return (
    <Field label={label} hint={hint}>
      <span class="with-unit">
        <input
          type="number"
          name={at}
          step={step}
          min={0}
          defaultValue={text && String(show(text))}
          onInput={({ currentTarget: box }) => draft.set(path, box.value ? spell(box.valueAsNumber) : undefined)}
          {...input}
        />
        {unit !== "count" && <span>{t[unit]}</span>}
      </span>
    </Field>
  );
}

export function ProseField({ draft, at, label, hint }: Props) {
  const path = at.split(".");
  return (
    <Field label={label} hint={hint}>
      <textarea
        name={at}
        required
        rows={6}
        defaultValue={textOf(draft.get(path))}
        onInput={(e) => draft.set(path, e.currentTarget.value.trim())}
      />
    </Field>
  );
}

/** A list, typed one to a line. */
export function LinesField({ draft, at, label, hint, placeholder }: Props & { placeholder?: string }) {
  const path = at.split(".");
  function type(text: string) {
    const lines = text.split("\n").flatMap((line) => line.trim() || []);
    draft.set(path, lines.length > 0 ? lines : undefined);
  }
  return (
    <Field label={label} hint={hint}>
      <textarea
        name={at}
        rows={3}
        placeholder={placeholder}
        defaultValue={[draft.get(path)].flat().map(textOf).join("\n")}
        onInput={(e) => type(e.currentTarget.value)}
      />
    </Field>
  );
}

/** The first option is what holds when the document says nothing. */
export function ChoiceField({ draft, at, label, hint, options }: Props & { options: Readonly<Record<string, string>> }) {
  const path = at.split(".");
  const value = textOf(draft.get(path)) || Object.keys(options)[0];
  return (
    <Field label={label} hint={hint}>
      <select name={at} value={value} onChange={(e) => draft.set(path, e.currentTarget.value)}>
        {Object.entries(options).map(([code, name]) => (
          <option key={code} value={code}>
            {name}
          </option>
        ))}
      </select>
    </Field>
  );
}

export function FlagField({ draft, at, label, usual = false }: Props & { usual?: boolean }) {
  const path = at.split(".");
  return (
    <Check
      name={at}
      label={label}
      checked={(draft.get(path) ?? usual) === true}
      onChange={(e) => draft.set(path, e.currentTarget.checked)}
    />
  );
}

export function ZoneField(props: Props & InputProps) {
  return (
    <div>
      <TextField list="zones" {...props} />
      <datalist id="zones">
        {Intl.supportedValuesOf("timeZone").map((zone) => (
          <option key={zone}>{zone}</option>
        ))}
      </datalist>
    </div>
  );
}

/** The limits at which a queue raises an alert, for one queue or for the site. */
export function ThresholdFields({ draft, unset }: { draft: Draft; unset: string }) {
  const shared = { draft, placeholder: unset, min: 1 };
  return (
    <div class="columns pairs">
      <NumberField {...shared} at="alerts.waiting" label={t.waitingLimit} unit="count" />
      <NumberField {...shared} at="alerts.longest_wait" label={t.waitLimit} unit="seconds" />
      <NumberField {...shared} at="alerts.service_level" label={t.levelLimit} unit="percent" max={100} />
      <NumberField {...shared} at="alerts.abandonment" label={t.abandonLimit} unit="percent" max={100} />
    </div>
  );
}
