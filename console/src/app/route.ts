// The place in the console, kept in the address as #/page/rest?query.
import { signal } from "@preact/signals";

type Query = Record<string, string | undefined>;

function read() {
  const url = new URL(location.hash.replace(/^#\/*/, "/"), location.origin);
  const [, page = "", ...rest] = url.pathname.split("/");
  // URLSearchParams decodes without throwing on a stray %.
  const decoded = new URLSearchParams(`rest=${rest.join("/").replaceAll("+", "%2B").replaceAll("&", "%26")}`).get("rest") ?? "";
  return { page, rest: decoded, query: Object.fromEntries(url.searchParams) as Query };
}

export const route = signal(read());
addEventListener("hashchange", () => (route.value = read()));

/** The address of a page. Empty values are left out of the query. */
export function href(page: string, rest = "", query: Query = {}): string {
  const search = new URLSearchParams(Object.entries(query).flatMap(([key, value]) => (value ? [[key, value]] : []))).toString();
  return `#/${page}${rest && "/" + encodeURIComponent(rest)}${search && "?" + search}`;
}

export function go(page: string, rest = "", query: Query = {}) {
  location.hash = href(page, rest, query);
  route.value = read();
}

/** Changes some of the query, without a step for the Back button. */
export function setQuery(changes: Query) {
  const { page, rest, query } = route.value;
  history.replaceState(null, "", href(page, rest, { ...query, ...changes }));
  route.value = read();
}
