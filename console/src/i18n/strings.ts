import { language } from "../app/preferences";

type Messages = Record<string, string | ((...values: never[]) => string)>;

/**
 * Joins the English and the Chinese of some messages. A missing or extra translation does not compile.
 * Read a message while rendering, and not once in a module, so that it follows the language.
 */
export function strings<T extends Messages>(en: T, zh: NoInfer<T>): Readonly<T> {
  return new Proxy(en, { get: (_, key) => Reflect.get(language.value === "zh" ? zh : en, key) });
}

/** The message for a code from the API, or the code itself if a newer server has sent one that we lack. */
export function named(messages: Readonly<Record<string, string>>, code: string): string {
  return (Object.hasOwn(messages, code) && messages[code]) || code;
}
