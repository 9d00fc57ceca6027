import { useState } from "preact/hooks";
import { Problem } from "../api/problem";
import { Notice } from "../ui";
import { type Change, changed, differences, type Doc, type Path, valueAt } from "./changes";
import { t } from "./strings";

export interface Version {
  doc: Doc;
  /** Its ETag, or undefined for something that is yet to be made. */
  tag?: string;
}

/** The headers that make a write fail, rather than overwrite what the user has not seen. */
export type Condition = { "If-Match": string } | { "If-None-Match": "*" };

export interface Source {
  read: () => Promise<Version>;
  write: (doc: Doc, condition: Condition) => Promise<unknown>;
}

export type Draft = ReturnType<typeof useDraft>;

/** What the user has changed in a document. On a conflict it stays, over the newer version, for them to save again. */
export function useDraft(first: Version, source: Source) {
  const [base, setBase] = useState(first);
  const [changes, setChanges] = useState(new Map<string, Change>());
  const [theirs, setTheirs] = useState<Change[]>();
  const doc = changed(base.doc, changes.values());
  return {
    doc,
    /** What the changes would replace. */
    base: base.doc,
    isNew: base.tag === undefined,
    theirs,
    get: (path: Path) => valueAt(doc, path),
    set: (path: Path, value: unknown) => setChanges((old) => new Map(old).set(JSON.stringify(path), [path, value])),
    /** Gives false on a conflict. */
    async save(): Promise<boolean> {
      try {
        await source.write(doc, base.tag === undefined ? { "If-None-Match": "*" } : { "If-Match": base.tag });
        return true;
      } catch (error) {
        if (!(error instanceof Problem) || error.status !== 412) throw error;
        if (base.tag === undefined) throw new Error(t.taken, { cause: error });
        const latest = await source.read();
        setTheirs(differences(base.doc, latest.doc));
        setBase(latest);
        return false;
      }
    },
  };
}

export function Conflict({ draft }: { draft: Draft }) {
  if (!draft.theirs) return null;
  return (
    <Notice tone="warn">
      <strong>{t.conflict}</strong>
      <ul class="conflict">
        {draft.theirs.map(([path, value]) => (
          <li key={path.join(".")}>
            <code>{path.join(".")}</code> → {value === undefined ? t.removed : <code>{[value].flat().map(show).join(", ")}</code>}
          </li>
        ))}
      </ul>
      {t.conflictHelp}
    </Notice>
  );
}

const show = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));
