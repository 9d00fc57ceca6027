// The configuration's items have the keys of the file, which OpenAPI does not describe.
import type { Doc } from "./changes";

/** The body of a PUT. JSON is YAML, so it goes as it is. */
export const asConfig = (doc: Doc) => ({ body: JSON.stringify(doc), bodySerializer: (text: string) => text });
