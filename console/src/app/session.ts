import { signal } from "@preact/signals";
import { api, ok, type Schema } from "../api/client";
import { me } from "../api/identity";
import { Problem } from "../api/problem";
import { go } from "./route";

/** Why the server could not say who is signed in. */
export const sessionFault = signal<unknown>();
/** The user was signed in, and did not sign out. */
export const interrupted = signal(false);

function adopt(session: Schema<"Session">) {
  if (JSON.stringify(session) !== JSON.stringify(me.peek())) me.value = session;
  interrupted.value = true;
}

export async function checkSession() {
  try {
    adopt(await ok(api.GET("/v1/session")));
  } catch (error) {
    if (error instanceof Problem && error.status === 401) me.value = null;
    else sessionFault.value = error;
  }
}

export async function signIn(body: Schema<"SignIn">) {
  adopt(await ok(api.POST("/v1/session", { body })));
}

export async function signOut() {
  await ok(api.DELETE("/v1/session"));
  interrupted.value = false;
  me.value = null;
  go("");
}
