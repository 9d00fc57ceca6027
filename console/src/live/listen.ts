import { link } from "../api/client";

interface Listener<M> {
  /** How long the stream may say nothing before it is in doubt, in milliseconds. */
  silence: number;
  onMessage: (message: M, snapshot: boolean) => void;
  onSilent?: () => void;
  onBreak?: () => void;
}

// A snapshot of many agents takes a while on a slow line.
const patience = 20000;

/** Reads a stream of snapshots and updates, and reconnects by itself, until the function returned is called. */
export function listen<M>(path: string, { silence, onMessage, onSilent, onBreak }: Listener<M>): () => void {
  let source: EventSource | undefined;
  let [staleTimer, retryTimer] = [0, 0];

  function reconnectIn(delay: number) {
    clearTimeout(retryTimer);
    retryTimer = setTimeout(connect, delay);
  }
  function expect() {
    clearTimeout(staleTimer);
    staleTimer = setTimeout(() => onSilent?.(), silence);
  }
  function receive(event: MessageEvent<string>) {
    onMessage(JSON.parse(event.data) as M, event.type === "snapshot");
    expect();
    reconnectIn(silence + 5000); // A connection can die without a word.
  }
  function connect() {
    source?.close();
    const opened = (source = new EventSource(link(path)));
    opened.addEventListener("snapshot", receive);
    opened.addEventListener("update", receive);
    // EventSource gives up for good on a proxy's 502, so the retrying is ours. Screens spread theirs out.
    opened.addEventListener("error", () => {
      onBreak?.();
      opened.close();
      reconnectIn(500 + 1500 * Math.random());
    });
    reconnectIn(patience);
  }

  expect();
  connect();
  return () => {
    source?.close();
    clearTimeout(staleTimer);
    clearTimeout(retryTimer);
  };
}
