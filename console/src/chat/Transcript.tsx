import "./chat.css";
import { ArrowDown, Star } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { common } from "../i18n/common";
import { dateTime, time } from "../i18n/format";
import { Button } from "../ui";
import { t } from "./strings";

interface Said {
  id: string;
  from: string;
  agent?: string;
  text: string;
  at: string;
}

/** One message. `note` stands under it. */
export function Bubble({ from, note, text }: { from: string; note: ComponentChildren; text: string }) {
  return (
    <li class={`said from-${from}`}>
      <p dir="auto">{text}</p>
      <div class="said-note">{note}</div>
    </li>
  );
}

interface Props<M> {
  of: M[];
  live?: boolean;
  /** More to stand under a message. */
  marks?: (message: M) => ComponentChildren;
  children?: ComponentChildren[];
}

/** A chat's messages, and then any children. A `live` one keeps to its end, unless its reader has scrolled back. */
export function Transcript<M extends Said>({ of, live, marks, children }: Props<M>) {
  const box = useRef<HTMLDivElement>(null);
  const atEnd = useRef(true);
  const [behind, setBehind] = useState(false);
  const own = children?.length ?? 0;
  const ownBefore = useRef(own);
  const toEnd = () => box.current?.scrollTo(0, box.current.scrollHeight);

  useLayoutEffect(() => {
    if (own > ownBefore.current) atEnd.current = true; // Whoever writes wants to see it.
    ownBefore.current = own;
    if (live && atEnd.current) toEnd();
    else if (live) setBehind(true);
  }, [live, of.length, own]);
  useLayoutEffect(() => {
    const sizes = new ResizeObserver(() => live && atEnd.current && toEnd());
    if (box.current) sizes.observe(box.current);
    return () => sizes.disconnect();
  }, [live]);
  function onScroll({ currentTarget: el }: { currentTarget: HTMLElement }) {
    atEnd.current = el.scrollHeight - el.scrollTop - el.clientHeight < 40;
    if (atEnd.current) setBehind(false);
  }

  const speaker = (m: Said) => (m.from === "customer" ? t.customer : m.from === "bot" ? t.bot : m.agent || common.agent);
  return (
    <div class="transcript">
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- The keyboard must be able to scroll it. */}
      <div ref={box} role="log" aria-label={t.messages} tabIndex={0} onScroll={onScroll}>
        {of.length + own === 0 && <p class="hint">{t.silent}</p>}
        <ol>
          {of.map((m) => (
            <Bubble
              key={`${m.from} ${m.id}`}
              from={m.from}
              text={m.text}
              note={
                <>
                  <time dateTime={m.at} title={dateTime(m.at)}>
                    {speaker(m)} · {time(m.at)}
                  </time>
                  {marks?.(m)}
                </>
              }
            />
          ))}
          {children}
        </ol>
      </div>
      {behind && (
        <Button compact kind="primary" icon={ArrowDown} onClick={toEnd}>
          {t.newer}
        </Button>
      )}
    </div>
  );
}

export function Rating({ of }: { of: number }) {
  return (
    <span class="rating" title={t.stars(of)}>
      {[1, 2, 3, 4, 5].map((n) => (
        <Star key={n} class={n <= of ? "given" : undefined} />
      ))}
      <span class="unseen">{t.stars(of)}</span>
    </span>
  );
}
