import { api, ok } from "../../api/client";

// A Chinese character takes nine bytes of an address, and proxies allow 8 KB.
const longest = 500;

/** The best first. */
export async function searchArticles(text: string, limit: number, signal: AbortSignal) {
  const q = Array.from(text.trim()).slice(0, longest).join("");
  return q ? (await ok(api.GET("/v1/articles/search", { params: { query: { q, limit } }, signal }))).items : [];
}
