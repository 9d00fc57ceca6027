// An edit is a list of changes to a JSON document, and not a copy of it. So it leaves alone
// the keys that no form shows, and can be laid over a version that somebody else has saved.

export type Doc = Record<string, unknown>;
export type Path = readonly string[];
/** An undefined value removes the key. */
export type Change = [path: Path, value: unknown];

const isDoc = (value: unknown): value is Doc => typeof value === "object" && value !== null && !Array.isArray(value);

export function valueAt(doc: unknown, path: Path): unknown {
  return path.reduce((at, key) => (isDoc(at) && Object.hasOwn(at, key) ? at[key] : undefined), doc);
}

function put(doc: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  const entries = Object.entries({ ...(isDoc(doc) && doc), [key]: put(valueAt(doc, [key]), rest, value) });
  const kept = entries.filter(([, v]) => v !== undefined);
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

export function changed(doc: Doc, changes: Iterable<Change>): Doc {
  return [...changes].reduce((next, [path, value]) => (put(next, path, value) ?? {}) as Doc, doc);
}

/** The changes that lead from one version to another. */
export function differences(from: unknown, to: unknown, path: Path = []): Change[] {
  if (!isDoc(from) && !isDoc(to)) return JSON.stringify(from) === JSON.stringify(to) ? [] : [[path, to]];
  const keys = new Set([from, to].flatMap((doc) => (isDoc(doc) ? Object.keys(doc) : [])));
  return [...keys].flatMap((key) => differences(valueAt(from, [key]), valueAt(to, [key]), [...path, key]));
}
