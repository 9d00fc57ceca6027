// Whether a model helps on this site. Nothing of it shows until the server has said so.
import { effect, signal } from "@preact/signals";
import { api, ok, type Schema } from "../api/client";
import { me } from "../api/identity";

export type Job = Schema<"Job">;

/** Undefined while it is off. */
export const assist = signal<Schema<"AssistStatus">>();

export const isOver = (job: Job) => job.state === "succeeded" || job.state === "failed";

async function load() {
  if (!me.peek()) return;
  try {
    const status = await ok(api.GET("/v1/assist"));
    assist.value = status.enabled ? status : undefined;
  } catch {
    setTimeout(() => void load(), 5000);
  }
}

effect(() => void (me.value && load()));
