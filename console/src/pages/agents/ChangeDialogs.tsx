import { useState } from "preact/hooks";
import { api, ok, type Schema } from "../../api/client";
import { describe } from "../../api/problem";
import { type Levels, SkillsEditor } from "../../edit/Skills";
import { common, states } from "../../i18n/common";
import { agents, site } from "../../live/floor";
import { Options } from "../../live/Live";
import { Check, Field, FormDialog, Segmented, textIn } from "../../ui";
import { t } from "./strings";

interface Props {
  ids: string[];
  onClose: () => void;
}

/** As many as the API changes at once. */
const batch = 1000;

async function changeAll(ids: string[], change: Omit<Schema<"TeamEdit">, "ids">) {
  for (let done = 0; done < ids.length; done += batch) {
    await ok(api.PATCH("/v1/agents", { body: { ...change, ids: ids.slice(done, done + batch) } })).catch((error: unknown) => {
      throw done > 0 ? new Error(`${t.changed(done)} ${describe(error)}`) : error;
    });
  }
}

type State = Schema<"StateChange">["state"];
const choices: State[] = ["ready", "paused", "offline"];

export function StateDialog({ ids, onClose }: Props) {
  const only = ids.length === 1 ? agents.peek().get(ids[0] ?? "") : undefined;
  const [state, setState] = useState<State>(only?.state === "ready" ? "paused" : "ready");
  const change = (form: FormData) => changeAll(ids, { state, reason: textIn(form, "reason") });
  return (
    <FormDialog
      title={only ? t.stateOf(only.id) : t.stateOfMany(ids.length)}
      onSubmit={change}
      done={t.changed(ids.length)}
      onClose={onClose}
    >
      <Segmented
        label={common.state}
        value={state}
        options={choices.map((value) => ({ value, label: states[value] }))}
        onChange={setState}
      />
      {state === "paused" && (
        <Field label={common.reason}>
          <input type="text" name="reason" list="reasons" maxLength={256} autocomplete="off" />
        </Field>
      )}
      <datalist id="reasons">
        <Options of={site.value?.pause_reasons ?? []} />
      </datalist>
      <p class="hint">{t.stateHelp}</p>
    </FormDialog>
  );
}

export function SkillsDialog({ ids, onClose }: Props) {
  const [given, setGiven] = useState<Levels>({});
  const held = [...new Set(ids.flatMap((id) => Object.keys(agents.peek().get(id)?.skills ?? {})))]
    .sort()
    .filter((skill) => !Object.hasOwn(given, skill));
  function give(skill: string, level: number | undefined) {
    setGiven((old) =>
      level === undefined
        ? Object.fromEntries(Object.entries(old).filter(([other]) => other !== skill))
        : { ...old, [skill]: level },
    );
  }
  async function change(form: FormData) {
    const taken = form.getAll("take") as string[];
    if (taken.length + Object.keys(given).length === 0) throw new Error(t.nothingChosen);
    await changeAll(ids, { set_skills: given, remove_skills: taken });
  }
  return (
    <FormDialog title={t.skillsOfMany(ids.length)} onSubmit={change} done={t.changed(ids.length)} onClose={onClose}>
      <SkillsEditor label={t.give} hint={t.giveHelp} skills={given} onChange={give} />
      {held.length > 0 && (
        <fieldset>
          <legend>{t.take}</legend>
          <div class="row checks">
            {held.map((skill) => (
              <Check key={skill} name="take" value={skill} label={skill} />
            ))}
          </div>
        </fieldset>
      )}
    </FormDialog>
  );
}
