import { signal } from "@preact/signals";
import { CircleAlert, CircleCheck, Inbox, Info, type LucideIcon, Plus, TriangleAlert } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { Button } from "./controls";

export type Tone = "neutral" | "accent" | "good" | "warn" | "bad" | "violet";

interface Titled {
  /** A line under the title. */
  about?: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

/** What the browser's tab says of the page. */
export const tabTitle = signal("Holdfast");

interface PageProps extends Titled {
  title: string;
  tab?: string;
  /** The button that adds to a page's list, for those who may. */
  add?: false | { text: string; onClick: () => void };
}

/** The frame of every page. */
export function Page({ title, tab = title, about, actions, add, children }: PageProps) {
  useEffect(() => void (tabTitle.value = `${tab} · Holdfast`), [tab]);
  return (
    <div class="page stack">
      <header class="heading">
        <div>
          <h1>{title}</h1>
          {about && <p class="muted">{about}</p>}
        </div>
        {actions && <div class="row">{actions}</div>}
        {add && (
          <Button kind="primary" icon={Plus} onClick={add.onClick}>
            {add.text}
          </Button>
        )}
      </header>
      {children}
    </div>
  );
}

/** A panel. With `flush`, its content, such as a table, reaches the edges. */
export function Card({ title, about, actions, flush, children }: Titled & { title?: string; flush?: boolean }) {
  return (
    <section class="card" aria-label={title}>
      {(title || actions) && (
        <header class="heading">
          {title && (
            <div>
              <h2>{title}</h2>
              {about && <p class="muted small">{about}</p>}
            </div>
          )}
          {actions && <div class="row">{actions}</div>}
        </header>
      )}
      <div class={flush ? "card-flush" : "card-body stack"}>{children}</div>
    </section>
  );
}

export function Badge({
  tone = "neutral",
  icon: Icon,
  children,
}: {
  tone?: Tone;
  icon?: LucideIcon;
  children: ComponentChildren;
}) {
  return (
    <span class={`badge tone-${tone}`}>
      {Icon && <Icon />}
      <span class="clip">{children}</span>
    </span>
  );
}

/** A headline figure. Put several in a `<div class="stats">`. An alarming one has a mark as well as a colour. */
export function Stat({
  label,
  note,
  alarm,
  children,
}: {
  label: string;
  note?: ComponentChildren;
  alarm?: boolean;
  children: ComponentChildren;
}) {
  return (
    <dl class={alarm ? "stat alarm" : "stat"}>
      <dt>{label}</dt>
      <dd class="stat-value">
        {children}
        {alarm && <TriangleAlert />}
      </dd>
      {note && <dd class="stat-note">{note}</dd>}
    </dl>
  );
}

/** Names and their values. Those without a value are left out. */
export function Facts({ items }: { items: [name: string, value: ComponentChildren][] }) {
  return (
    <dl class="facts">
      {items
        .filter(([, value]) => value || value === 0)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

/** Says why there is nothing here, and what to do about it. */
export function Empty({
  icon: Icon = Inbox,
  title,
  actions,
  children,
}: Omit<Titled, "about"> & { title: string; icon?: LucideIcon }) {
  return (
    <div class="empty">
      <Icon />
      <strong>{title}</strong>
      {children && <p class="muted">{children}</p>}
      {actions && <div class="row">{actions}</div>}
    </div>
  );
}

const noticeIcons = { neutral: Info, accent: Info, violet: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

export function Notice({ tone = "accent", actions, children }: Omit<Titled, "about"> & { tone?: Tone }) {
  const Icon = noticeIcons[tone];
  return (
    <div class={`notice tone-${tone}`} role={tone === "bad" || tone === "warn" ? "alert" : "status"}>
      <Icon />
      <div class="notice-text">{children}</div>
      {actions}
    </div>
  );
}
