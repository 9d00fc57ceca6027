import { useEffect, useState } from "preact/hooks";
import { Problem } from "../api/problem";
import { Button, Card, Check, Field, Notice, Segmented, textIn, useSubmit } from "../ui";
import { go } from "./route";
import { tabTitle } from "../ui/layout";
import { interrupted, signIn } from "./session";
import { t } from "./strings";
import { Switches } from "./Switches";

export function SignIn() {
  const [method, setMethod] = useState<"password" | "token">("password");
  const title = t.signInTitle;
  useEffect(() => void (tabTitle.value = title), [title]);

  const form = useSubmit(async (data) => {
    const display = data.has("display");
    const credential =
      method === "token"
        ? { token: textIn(data, "token") }
        : { name: textIn(data, "name"), password: data.get("password") as string, tenant: textIn(data, "tenant") };
    await signIn({ ...credential, display }).catch((error: unknown) => {
      if (!(error instanceof Problem)) throw error;
      throw error.status === 429
        ? new Error(t.throttled)
        : error.status === 401
          ? new Error(method === "token" ? t.wrongToken : t.wrongPassword)
          : error;
    });
    if (display) go("wallboard", "", { wall: "1" });
  });

  return (
    <main class="sign-in">
      <header>
        <img src="console/icon.svg" alt="" width={44} height={44} />
        <h1>{title}</h1>
      </header>
      <Card>
        <form class="stack" onSubmit={form.onSubmit}>
          {form.failure ?? (interrupted.value && <Notice>{t.expired}</Notice>)}
          <Segmented
            label={t.method}
            value={method}
            options={[
              { value: "password", label: t.password },
              { value: "token", label: t.token },
            ]}
            onChange={setMethod}
          />
          {method === "token" ? (
            <Field label={t.token} hint={t.tokenHint}>
              <input name="token" type="password" required autocomplete="off" />
            </Field>
          ) : (
            <>
              <Field label={t.userName}>
                <input name="name" required autocomplete="username" autocapitalize="none" spellcheck={false} />
              </Field>
              <Field label={t.password}>
                <input name="password" type="password" required autocomplete="current-password" />
              </Field>
              <Field label={t.tenantIfAny}>
                <input name="tenant" autocapitalize="none" spellcheck={false} placeholder="default" />
              </Field>
            </>
          )}
          <div class="field">
            <Check name="display" label={t.display} />
            <p class="hint">{t.displayHint}</p>
          </div>
          <Button type="submit" kind="primary" aria-disabled={form.busy}>
            {t.signIn}
          </Button>
        </form>
      </Card>
      <footer>
        <Switches />
        <a class="small" href="console/licences.txt">
          {t.licences}
        </a>
      </footer>
    </main>
  );
}
