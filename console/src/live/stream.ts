import { computed, signal } from "@preact/signals";
import { me, tenant, worksDesk } from "../api/identity";
import { followChats, recallChats } from "./chats";
import { apply, forget, type Message } from "./floor";
import { listen } from "./listen";

/** When the floor was last known to be right, by the server's clock, and what is wrong if it may not be now. */
export const connection = signal<{ asOf?: string; fault?: "silent" | "store" }>({});
export const stale = computed(() => connection.value.fault !== undefined);

function followFloor(onBreak: () => void) {
  return listen<Message>("/v1/stream", {
    silence: 5000, // The server sends something at least every 2 s.
    onMessage(message, snapshot) {
      apply(message, snapshot);
      connection.value = message.stale ? { asOf: connection.peek().asOf, fault: "store" } : { asOf: message.time };
    },
    onSilent: () => (connection.value = { ...connection.peek(), fault: "silent" }),
    onBreak,
  });
}

/**
 * Follows the floor, and an agent's chats, until the function returned is called. `onBreak` is a cue to check the
 * session, whose change ends a stream.
 *
 * A browser allows six HTTP/1 connections to a host, so streams in hidden tabs would starve the one in use. Only an
 * agent's go on, since they watch the tab's title, and only in the tab that they showed last.
 */
export function follow(onBreak: () => void): () => void {
  const agent = worksDesk(me.peek()) ? (me.peek()?.agent ?? "") : "";
  // A tab says when it started to follow, or null as it goes.
  const tabs = new BroadcastChannel(`holdfast.desk/${tenant.peek()}`);
  let [stops, started]: [(() => void)[], number] = [[], 0];

  function stop() {
    for (const end of stops) end();
    stops = [];
  }
  function start() {
    if (stops.length === 0) stops = agent ? [followFloor(onBreak), followChats(agent)] : [followFloor(onBreak)];
    tabs.postMessage((started = Date.now()));
  }
  const followIfSeen = () => (!document.hidden ? start() : agent ? undefined : stop());
  function leave() {
    stop();
    tabs.postMessage(null);
  }
  tabs.addEventListener("message", ({ data }: MessageEvent<number | null>) => {
    if (data === null && agent) start();
    else if (data !== null && data > started && document.hidden) stop();
  });

  const listeners = new AbortController();
  document.addEventListener("visibilitychange", followIfSeen, listeners);
  addEventListener("pagehide", leave, listeners);
  recallChats(agent);
  if (agent || !document.hidden) start();
  return () => {
    listeners.abort();
    leave();
    tabs.close();
    forget();
    recallChats("");
    connection.value = {};
  };
}
