import { computed } from "@preact/signals";
import { X } from "lucide-preact";
import { common } from "../i18n/common";
import { agents, queues } from "../live/floor";
import { Button } from "../ui";
import type { Draft } from "./draft";
import { t } from "./strings";

export type Levels = Readonly<Record<string, number>>;

/** Every skill that a queue needs or an agent has. */
const known = computed(() =>
  [...new Set([...queues.value.values(), ...agents.value.values()].flatMap((x) => Object.keys(x.skills ?? {})))].sort(),
);

interface Props {
  label: string;
  hint?: string;
  skills: Levels;
  /** An undefined level removes the skill. */
  onChange: (skill: string, level: number | undefined) => void;
}

export function SkillsEditor({ label, hint, skills, onChange }: Props) {
  const has = (skill: string) => Object.hasOwn(skills, skill);
  function add(box: HTMLInputElement) {
    const skill = box.value.trim();
    if (skill && !has(skill)) onChange(skill, 1);
    box.value = "";
  }
  return (
    <fieldset class="field">
      <legend>{label}</legend>
      <div class="row">
        {Object.entries(skills).map(([skill, level]) => (
          <div key={skill} class="skill">
            <span class="clip">{skill}</span>
            <input
              type="number"
              required
              min={1}
              max={1000}
              aria-label={t.levelOf(skill)}
              defaultValue={String(level)}
              onInput={(e) => onChange(skill, Number(e.currentTarget.value))}
            />
            <Button kind="quiet" compact icon={X} label={t.removeSkill(skill)} onClick={() => onChange(skill, undefined)} />
          </div>
        ))}
        <input
          list="skills"
          autocomplete="off"
          maxLength={128}
          aria-label={t.addSkill}
          placeholder={t.addSkill}
          onChange={(e) => add(e.currentTarget)}
          onKeyDown={(e) => {
            if (e.key !== "Enter" || e.isComposing || !e.currentTarget.value) return;
            e.preventDefault();
            add(e.currentTarget);
          }}
        />
      </div>
      <KnownSkills />
      {hint && <p class="hint">{hint}</p>}
    </fieldset>
  );
}

/** Read once, since a list that changed with the floor would close under the pointer. */
function KnownSkills() {
  return (
    <datalist id="skills">
      {known.peek().map((skill) => (
        <option key={skill}>{skill}</option>
      ))}
    </datalist>
  );
}

export function SkillsField({ draft, label, hint }: { draft: Draft; label: string; hint: string }) {
  return (
    <SkillsEditor
      label={label}
      hint={hint}
      skills={(draft.get(["skills"]) ?? {}) as Levels}
      onChange={(skill, level) => draft.set(["skills", skill], level)}
    />
  );
}

export function SkillList({ skills, none = common.none }: { skills?: Levels; none?: string }) {
  const all = Object.entries(skills ?? {});
  if (all.length === 0) return <span class="muted">{none}</span>;
  return (
    <span title={all.map((pair) => pair.join(" ")).join(", ")}>
      {all.map(([skill, level]) => (
        <span key={skill} class="tag">
          {skill} <b>{level}</b>
        </span>
      ))}
    </span>
  );
}
