import { signal } from "@preact/signals";

// The server's time less performance.now(), which no change of the computer's clock moves.
let offset = Date.now() - performance.now();

/** The server's time in milliseconds, once a second. */
export const now = signal(Date.now());

export function setServerTime(at: string) {
  offset = Date.parse(at) - performance.now();
  if (Math.abs(performance.now() + offset - now.peek()) > 2000) tick();
}

function tick() {
  now.value = performance.now() + offset;
}
setInterval(tick, 1000);
