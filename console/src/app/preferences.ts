// What this browser remembers between visits.
import { computed, effect, signal } from "@preact/signals";

/** A signal that outlives the page. It starts as `initial` unless a stored value is among `allowed`. */
function remembered<T extends string>(key: string, initial: T, allowed: readonly T[]) {
  const value = signal(allowed.find((v) => v === localStorage.getItem(key)) ?? initial);
  effect(() => (value.value === initial ? localStorage.removeItem(key) : localStorage.setItem(key, value.value)));
  return value;
}

export const language = remembered("holdfast.language", navigator.language.startsWith("zh") ? "zh" : "en", ["en", "zh"]);
export const theme = remembered("holdfast.theme", "system", ["system", "light", "dark"]);

/** Follows a media query. */
function matches(query: string) {
  const media = matchMedia(query);
  const matching = signal(media.matches);
  media.addEventListener("change", () => (matching.value = media.matches));
  return matching;
}

const systemDark = matches("(prefers-color-scheme: dark)");
export const dark = computed(() => (theme.value === "system" ? systemDark.value : theme.value === "dark"));

effect(() => {
  document.documentElement.dataset.theme = dark.value ? "dark" : "light";
  document.documentElement.lang = language.value === "zh" ? "zh-Hans" : "en";
});
