// What a user or a token may do.
import "./admin.css";
import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";
import type { Schema } from "../api/client";
import { common, roles } from "../i18n/common";
import { blank, date } from "../i18n/format";
import { agents, site } from "../live/floor";
import { Options } from "../live/Live";
import { Badge, Card, Check, type Column, Field, type Load, Loaded, Table, textIn } from "../ui";
import { powers, t } from "./strings";

type Grant = Pick<Schema<"Token">, "role" | "queues" | "agent">;
type Role = keyof typeof roles;

// As the API takes a grant that names none.
const roleOf = (grant: Grant): Role => grant.role ?? "read_only";

export function GrantFields({ grant }: { grant: Grant }) {
  const [role, setRole] = useState(roleOf(grant));
  const list = useId();
  // A queue that has been removed stays, or saving would turn a narrow grant into one of every queue.
  const queues = [...new Set([...(site.value?.queues ?? []), ...(grant.queues ?? [])])];
  return (
    <>
      <Field label={t.role} hint={powers[role]}>
        <select name="role" value={role} onChange={(e) => setRole(e.currentTarget.value as Role)}>
          {Object.entries(roles).map(([code, name]) => (
            <option key={code} value={code}>
              {name}
            </option>
          ))}
        </select>
      </Field>
      {role !== "read_only" && (
        <Field label={common.agent} hint={role === "agent" ? t.agentHint : t.ownAgentHint}>
          <input
            name="agent"
            list={list}
            required={role === "agent"}
            autocomplete="off"
            spellcheck={false}
            defaultValue={grant.agent}
          />
        </Field>
      )}
      <datalist id={list}>
        <Options of={agents.peek().keys()} />
      </datalist>
      <fieldset class="field" hidden={role === "admin"} disabled={role === "admin"}>
        <legend>{t.queues}</legend>
        <div class="ticks">
          {queues.map((queue) => (
            <Check key={queue} name="queues" value={queue} label={queue} defaultChecked={grant.queues?.includes(queue)} />
          ))}
        </div>
        <p class="hint">{t.queuesHint}</p>
      </fieldset>
    </>
  );
}

export function grantIn(form: FormData): Grant {
  return {
    role: textIn(form, "role") as Role,
    queues: form.getAll("queues") as string[],
    agent: textIn(form, "agent"),
  };
}

const tones = { admin: "violet", supervisor: "accent", agent: "good", read_only: "neutral" } as const;

interface GrantsProps<T> {
  label: string;
  of: Load<T[]>;
  /** Keeps only some of them. */
  only?: (grant: T) => boolean;
  buttons: (grant: T) => ComponentChildren;
  empty: ComponentChildren;
}

/** The list of users, or of tokens. */
export function Grants<T extends Grant & { name: string; created_at?: string }>({
  of,
  only = () => true,
  buttons,
  ...table
}: GrantsProps<T>) {
  const columns: Column<T>[] = [
    { title: common.name, cell: (g) => <strong title={g.name}>{g.name}</strong>, sort: (g) => g.name },
    { title: t.role, cell: (g) => <Badge tone={tones[roleOf(g)]}>{roles[roleOf(g)]}</Badge>, sort: roleOf },
    { title: t.queues, cell: (g) => g.queues?.join(", ") || <span class="muted">{common.all}</span>, minor: true },
    { title: common.agent, cell: (g) => g.agent || blank, sort: (g) => g.agent ?? "", minor: true },
    { title: t.created, cell: (g) => date(g.created_at), sort: (g) => Date.parse(g.created_at ?? ""), minor: true },
    { title: "", width: "6.5rem", cell: buttons },
  ];
  return (
    <Card flush>
      <Loaded of={of}>
        {(all) => <Table windowed {...table} columns={columns} rows={all.filter(only)} rowKey={(g) => g.name} />}
      </Loaded>
    </Card>
  );
}
