import { computed, signal } from "@preact/signals";
import { link } from "../api/client";
import { me } from "../api/identity";
import { apply, forget, type Message } from "./floor";

/** When the floor was last known to be right, by the server's clock, and what is wrong if it may not be now. */
export const connection = signal<{ asOf?: string; fault?: "silent" | "store" }>({});
export const stale = computed(() => connection.value.fault !== undefined);

// The server sends something at least every 2 s.
const silence = 5000;
// A snapshot of many agents takes a while on a slow line.
const patience = 20000;

/** Follows the floor until the function returned is called. `onBreak` is a cue to check the session, whose change ends a stream. */
export function follow(onBreak: () => void): () => void {
  let source: EventSource | undefined;
  let [staleTimer, retryTimer] = [0, 0];

  const markSilent = () => (connection.value = { ...connection.peek(), fault: "silent" });
  function reconnectIn(delay: number) {
    clearTimeout(retryTimer);
    retryTimer = setTimeout(connect, delay);
  }
  function expect() {
    clearTimeout(staleTimer);
    staleTimer = setTimeout(markSilent, silence);
  }
  function receive(event: MessageEvent<string>) {
    const message = JSON.parse(event.data) as Message;
    apply(message, event.type === "snapshot");
    connection.value = message.stale ? { asOf: connection.peek().asOf, fault: "store" } : { asOf: message.time };
    expect();
    reconnectIn(2 * silence); // A connection can die without a word.
  }
  function connect() {
    source?.close();
    const opened = (source = new EventSource(link("/v1/stream")));
    opened.addEventListener("snapshot", receive);
    opened.addEventListener("update", receive);
    // EventSource gives up for good on a proxy's 502, so the retrying is ours. Screens spread theirs out.
    opened.addEventListener("error", () => {
      onBreak();
      opened.close();
      reconnectIn(500 + 1500 * Math.random());
    });
    reconnectIn(patience);
  }
  function stop() {
    source?.close();
    clearTimeout(staleTimer);
    clearTimeout(retryTimer);
  }
  // A browser allows six HTTP/1 connections to a host, so streams in hidden tabs would starve the one in use.
  function followIfSeen() {
    stop();
    if (document.hidden && !me.peek()?.agent) return; // An agent watches the tab's title for calls.
    expect();
    connect();
  }

  document.addEventListener("visibilitychange", followIfSeen);
  followIfSeen();
  return () => {
    document.removeEventListener("visibilitychange", followIfSeen);
    stop();
    forget();
    connection.value = {};
  };
}
