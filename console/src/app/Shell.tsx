import { Bug, Compass, KeyRound, LogOut, Menu, X } from "lucide-preact";
import { useEffect, useErrorBoundary, useLayoutEffect, useRef, useState } from "preact/hooks";
import { api, ok } from "../api/client";
import { chooseTenant, type Me, tenant } from "../api/identity";
import { describe } from "../api/problem";
import { common, roles } from "../i18n/common";
import { follow, stale } from "../live/stream";
import { pages } from "../pages";
import { act, Button, Empty, Field, useLoad } from "../ui";
import { LiveMark, StaleNotice } from "./Connection";
import type { PageDef } from "./page";
import { PasswordDialog } from "./Password";
import { go, href, route } from "./route";
import { checkSession, signOut } from "./session";
import { t } from "./strings";
import { Switches } from "./Switches";

export function Shell({ me }: { me: Me }) {
  const open = pages.filter((p) => p.allowed(me));
  const page = route.value.page ? open.find((p) => p.path === route.value.page) : open[0];
  const main = useRef<HTMLElement>(null);
  const [menu, setMenu] = useState(false);
  const [password, setPassword] = useState(false);
  const previous = useRef(page);

  useLayoutEffect(() => follow(() => void checkSession()), []);
  useEffect(() => {
    if (previous.current === page) return;
    previous.current = page;
    setMenu(false);
    scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [page]);

  return (
    <div class={stale.value ? "shell stale" : "shell"}>
      <button type="button" class="button primary skip" onClick={() => main.current?.focus()}>
        {t.skip}
      </button>
      <header class="sidebar">
        <div class="brand">
          <img src="console/icon.svg" alt="" width={24} height={24} />
          <strong>Holdfast</strong>
          <LiveMark />
          <Button kind="quiet" icon={menu ? X : Menu} label={t.menu} aria-expanded={menu} onClick={() => setMenu(!menu)} />
        </div>
        <div class={menu ? "drawer open" : "drawer"}>
          {me.every_tenant && <Tenants />}
          <Navigation open={open} current={page} />
          <Switches />
          <div class="account">
            <div>
              <p class="clip">
                <strong>{me.name}</strong>
              </p>
              <p class="clip muted small">{me.role && roles[me.role]}</p>
            </div>
            {me.kind === "user" && !me.display && (
              <Button kind="quiet" icon={KeyRound} label={t.changePassword} onClick={() => setPassword(true)} />
            )}
            <Button kind="quiet" icon={LogOut} label={t.signOut} onClick={() => act(signOut)} />
          </div>
        </div>
      </header>
      <main ref={main} tabIndex={-1}>
        <StaleNotice />
        {page ? (
          <Guarded key={page.path} page={page} />
        ) : (
          <Empty icon={Compass} title={t.notFound} actions={<Button onClick={() => go("")}>{t.goHome}</Button>}>
            {t.notFoundHelp}
          </Empty>
        )}
      </main>
      {password && <PasswordDialog onClose={() => setPassword(false)} />}
    </div>
  );
}

function Navigation({ open, current }: { open: PageDef[]; current?: PageDef }) {
  const groups = [...new Set(open.map((p) => p.group))];
  return (
    <nav aria-label={t.pages}>
      {groups.map((group) => (
        <div key={group}>
          <p>{t[group]}</p>
          {open
            .filter((p) => p.group === group)
            .map((p) => (
              <a key={p.path} href={href(p.path)} aria-current={p === current ? "page" : undefined}>
                <p.icon />
                {p.title()}
                {p !== current && <Count of={p} />}
              </a>
            ))}
        </div>
      ))}
    </nav>
  );
}

function Count({ of }: { of: PageDef }) {
  const count = of.count?.();
  return count ? (
    <span class="count">
      {count}
      <span class="unseen"> {t.awaiting}</span>
    </span>
  ) : null;
}

/** For the cluster's admin, once there is a choice. */
function Tenants() {
  const known = useLoad(() => ok(api.GET("/v1/tenants")), [route.value.page]).data?.items ?? [];
  const names = [...new Set([...known.map((k) => k.name), tenant.value])];
  if (names.length < 2) return null;
  return (
    <Field label={t.tenant}>
      <select value={tenant.value} onChange={(e) => chooseTenant(e.currentTarget.value)}>
        {names.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
    </Field>
  );
}

/** Keeps a page's fault from blanking the whole console. */
function Guarded({ page }: { page: PageDef }) {
  const [error, retry] = useErrorBoundary(reportError) as [unknown, () => void];
  if (!error) return <page.View />;
  return (
    <Empty icon={Bug} title={t.broken} actions={<Button onClick={retry}>{common.retry}</Button>}>
      {describe(error)}
    </Empty>
  );
}
