// Wall mode fills the screen, and needs nobody at the keyboard. It is in the address, so it outlasts a reload.
import { computed } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import { route, setQuery } from "../../app/route";
import { now } from "../../live/floor";

export const onWall = () => route.value.query.wall === "1";

// A browser may refuse the full screen or the wake lock. The wall works without them.
const ignore = () => {};

export function enterWall() {
  setQuery({ wall: "1" });
  if (document.fullscreenEnabled) document.documentElement.requestFullscreen().catch(ignore);
}

export const leaveWall = () => setQuery({ wall: "" });

export function useWall() {
  const on = onWall();
  useLayoutEffect(() => {
    if (!on) return;
    const listening = new AbortController();
    const { signal } = listening;
    const keepAwake = () => (isSecureContext ? navigator.wakeLock?.request().catch(ignore) : undefined);
    let awake = keepAwake();
    // Hiding the page releases the lock.
    document.addEventListener("visibilitychange", () => document.hidden || (awake = keepAwake()), { signal });
    document.documentElement.classList.add("wall");
    document.addEventListener("keydown", (e) => e.key === "Escape" && leaveWall(), { signal });
    document.addEventListener("fullscreenchange", () => document.fullscreenElement ?? leaveWall(), { signal });
    return () => {
      listening.abort();
      document.documentElement.classList.remove("wall");
      void awake?.then((lock) => lock?.release());
      if (document.fullscreenElement) document.exitFullscreen().catch(ignore);
    };
  }, [on]);
}

const turn = computed(() => Math.floor(now.value / 10_000));

/** Nobody scrolls a wall, so a long list turns its own pages. */
export function turning<T>(items: T[], size: number): { shown: T[]; place?: string } {
  const pages = Math.ceil(items.length / size);
  if (pages < 2) return { shown: items };
  const page = turn.value % pages;
  return { shown: items.slice(page * size, (page + 1) * size), place: `${page + 1} / ${pages}` };
}
