import { api, ok, type Schema } from "../api/client";
import type { paths } from "../api/schema";
import { useLoad } from "../ui";
import type { Recent } from "./recent";

type Query = paths["/v1/analytics/series"]["get"]["parameters"]["query"];

export const readSeries = (metric: string[], query: Query, signal: AbortSignal) =>
  ok(api.GET("/v1/analytics/series", { params: { query: { ...query, metric } }, signal }));

export interface Course {
  /** The start of each step, in seconds since 1970. */
  times: number[];
  counts: (metric: string) => number[];
  /** A step without a sample has none. */
  means: (metric: string) => (number | null)[];
}

const steps = { 1: "1m", 5: "5m", 60: "1h" } as const;

/** Follows some metrics through a recent period, step by step. */
export function useCourse(metrics: string[], { query, inputs, step, every }: Recent, topic?: string) {
  async function read(signal: AbortSignal): Promise<Course> {
    const set = await readSeries(metrics, { ...query, step: steps[step], topic: topic ? [topic] : [] }, signal);
    const [from, to] = [seconds(set.from), seconds(set.to)];
    const times = Array.from({ length: (to - from) / (60 * step) }, (_, i) => from + i * 60 * step);
    function points(metric: string): (Schema<"SeriesPoint"> | undefined)[] {
      const byStart = new Map(set.items.find((s) => s.metric === metric)?.points.map((p) => [seconds(p.start), p]));
      return times.map((at) => byStart.get(at));
    }
    return {
      times,
      counts: (metric) => points(metric).map((p) => p?.count ?? 0),
      means: (metric) => points(metric).map((p) => p?.mean ?? null),
    };
  }
  return useLoad(read, [...inputs, topic], every);
}

const seconds = (at: string) => Date.parse(at) / 1000;
