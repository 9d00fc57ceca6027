// The REST API, typed from its OpenAPI description. The session is a cookie, and the
// server tells a forged request by the browser's own Sec-Fetch-Site and Origin headers.
import createClient from "openapi-fetch";
import { me, tenant } from "./identity";
import { Problem } from "./problem";
import type { components, paths } from "./schema";

export type Schema<Name extends keyof components["schemas"]> = components["schemas"][Name];

// Relative, so that a proxy may serve Holdfast under a path.
const base = new URL(".", location.href).href.slice(0, -1);

const tenantless = /^\/v1\/(session|tenants)\b/;

function scoped(url: URL): URL {
  if (me.peek()?.every_tenant && !tenantless.test(url.href.slice(base.length))) url.searchParams.set("tenant", tenant.peek());
  return url;
}

/** The address of a download, a recording or a stream. Percent-encode what goes into the path. */
export function link(path: string, query: Record<string, string | number | boolean | undefined> = {}): string {
  const url = new URL(base + path);
  for (const [key, value] of Object.entries(query))
    if (value !== undefined && value !== "") url.searchParams.set(key, String(value));
  return scoped(url).href;
}

/** crypto.randomUUID is missing over plain HTTP. */
export const randomID = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

// The last POST whose outcome is unknown. If the user sends the same again, it has the same key, and is done once.
let doubtful: { request: string; key: string } | undefined;

async function send(request: Request): Promise<Response> {
  const { method, headers, signal } = request;
  const [url, body] = [scoped(new URL(request.url)), (await request.text()) || undefined];
  // A chat's messages and steps are safe to repeat as they are, and a key would make a repeat wait for a dead node.
  // So is all of analytics, where a key would cost the store a commit at each pause in typing a rule.
  const keyed =
    method === "POST" && !headers.has("Idempotency-Key") && !/^\/v1\/(chats|analytics)\//.test(url.href.slice(base.length));
  if (keyed) {
    const same = `${url.href} ${body}`;
    if (doubtful?.request !== same) doubtful = { request: same, key: randomID() };
    headers.set("Idempotency-Key", doubtful.key);
  }
  const response = await fetch(url, { method, headers, body, signal }).catch(() => Promise.reject(new Problem(0, "")));
  if (keyed && response.status < 500) doubtful = undefined;
  if (response.status === 401 && me.peek()) me.value = null;
  return response;
}

export const api = createClient<paths>({ baseUrl: base, fetch: send });

interface Answer<T> {
  data?: T;
  error?: Schema<"ErrorModel">;
  response: Response;
}

/** Gives a call's body, or throws its Problem. */
export async function ok<T>(call: Promise<Answer<T>>): Promise<T> {
  return (await tagged(call)).doc;
}

/** As `ok`, with the ETag to send back in If-Match. */
export async function tagged<T>(call: Promise<Answer<T>>): Promise<{ doc: T; tag: string }> {
  const { data, error, response } = await call;
  if (response.ok) return { doc: data as T, tag: response.headers.get("ETag") ?? "" };
  // What is not a problem document comes from a proxy that could not reach the server.
  if (!error?.detail) throw new Problem(0, "");
  const faults = error.errors?.map((e) =>
    [/^(?:body|query)\.(.+)/.exec(e.location ?? "")?.[1], e.message].filter(Boolean).join(": "),
  );
  throw new Problem(response.status, faults?.length ? faults.join("\n") : error.detail);
}
