// Who is signed in, and which tenant they are looking at.
import { computed, signal } from "@preact/signals";
import type { components } from "./schema";

export type Me = components["schemas"]["Session"];

/** Null when nobody is signed in, and undefined until the server has said. */
export const me = signal<Me | null>();

// The cluster's admin has a choice for each tab.
const chosen = signal(sessionStorage.getItem("holdfast.tenant") ?? "default");
export const tenant = computed(() => (me.value?.every_tenant ? chosen.value : (me.value?.tenant ?? "")));

export function chooseTenant(name: string) {
  sessionStorage.setItem("holdfast.tenant", name);
  chosen.value = name;
}

type Who = Me | null | undefined;
export const isAdmin = (who: Who) => who?.role === "admin";
export const supervises = (who: Who) => isAdmin(who) || who?.role === "supervisor";
export const watches = (who: Who) => supervises(who) || who?.role === "read_only";
export const worksDesk = (who: Who) => Boolean(who?.agent) && who?.role !== "read_only";
/** Limited to some queues. */
export const isScoped = (who: Who) => Boolean(who?.queues?.length);

export const runsSite = (who: Who) => supervises(who) && !isScoped(who);
