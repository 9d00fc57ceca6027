// Filters live in the address, so a search can be bookmarked and the Back button returns to it.
import "./records.css";
import { computed } from "@preact/signals";
import { SearchX } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useId, useLayoutEffect, useRef } from "preact/hooks";
import { go, route, setQuery } from "../app/route";
import { common } from "../i18n/common";
import { queues } from "../live/floor";
import { Options } from "../live/Live";
import { Button, Empty, Field } from "../ui";
import { t } from "./strings";

export function Filters({ children }: { children: ComponentChildren }) {
  return <search class="filters">{children}</search>;
}

const typingPause = 300;

interface TextProps {
  name: string;
  label: string;
  placeholder?: string;
  suggestions?: Iterable<string>;
}

/** Applies once the typing pauses, or at Enter. */
export function TextFilter({ name, label, placeholder, suggestions }: TextProps) {
  const list = useId();
  const box = useRef<HTMLInputElement>(null);
  const timer = useRef(0);
  const value = route.value.query[name] ?? "";
  // Before the next key can arrive, which this would undo.
  useLayoutEffect(() => {
    if (box.current && box.current.value.trim() !== value) box.current.value = value;
  }, [value]);
  useEffect(() => () => clearTimeout(timer.current), []);
  function applyIn(delay: number) {
    clearTimeout(timer.current);
    timer.current = setTimeout(() => setQuery({ [name]: box.current?.value.trim() }), delay);
  }
  return (
    <Field label={label}>
      <input
        ref={box}
        type="search"
        autocomplete="off"
        spellcheck={false}
        placeholder={placeholder}
        list={suggestions && list}
        onInput={() => applyIn(typingPause)}
        onKeyDown={(e) => e.key === "Enter" && applyIn(0)}
      />
      {suggestions && (
        <datalist id={list}>
          <Options of={suggestions} />
        </datalist>
      )}
    </Field>
  );
}

/** The first option is what holds when the address says nothing. */
export function ChoiceFilter({
  name,
  label,
  options,
}: {
  name: string;
  label: string;
  options: [value: string, text: string][];
}) {
  const value = route.value.query[name] ?? "";
  // An address may name what is no longer on offer, such as a removed queue.
  const all = options.some(([v]) => v === value) ? options : [...options, [value, value]];
  return (
    <Field label={label}>
      <select value={value} onChange={(e) => setQuery({ [name]: e.currentTarget.value })}>
        {all.map(([v, text]) => (
          <option key={v} value={v}>
            {text}
          </option>
        ))}
      </select>
    </Field>
  );
}

// As one text, so that it changes only when the names do.
const queueNames = computed(() => [...queues.value.keys()].toSorted().join("\n"));

export function QueueFilter() {
  const names = queueNames.value.split("\n").filter(Boolean);
  return (
    <ChoiceFilter
      name="queue"
      label={common.queue}
      options={[["", common.allQueues], ...names.map((n): [string, string] => [n, n])]}
    />
  );
}

/** The medium that the address narrows the page to. */
export const chosenMedium = () => (["call", "chat"] as const).find((m) => m === route.value.query.medium);

export const isFiltered = () => Object.values(route.value.query).some(Boolean);

export function NoMatch({ children }: { children?: ComponentChildren }) {
  return (
    <Empty
      icon={SearchX}
      title={t.noMatch}
      actions={<Button onClick={() => go(route.value.page, route.value.rest)}>{t.clear}</Button>}
    >
      {children}
    </Empty>
  );
}
