import { KeyRound } from "lucide-preact";
import { useState } from "preact/hooks";
import { GrantFields, grantIn, Grants } from "../../admin/Grant";
import { Secret } from "../../admin/Secret";
import { api, ok, type Schema } from "../../api/client";
import { isAdmin } from "../../api/identity";
import type { PageDef } from "../../app/page";
import { common } from "../../i18n/common";
import { Button, confirm, Empty, Field, FormDialog, Page, textIn, useLoad } from "../../ui";
import { t } from "./strings";

export const tokensPage: PageDef = {
  path: "tokens",
  title: () => t.title,
  icon: KeyRound,
  group: "admin",
  allowed: isAdmin,
  View: Tokens,
};

type Token = Schema<"Token">;

function Tokens() {
  const tokens = useLoad(async (signal) => (await ok(api.GET("/v1/tokens", { signal }))).items, []);
  const [adding, setAdding] = useState(false);
  const [made, setMade] = useState<Schema<"NewToken">>();

  async function create(form: FormData) {
    setMade(
      await ok(api.POST("/v1/tokens", { body: { name: textIn(form, "name") ?? "", ...grantIn(form) } })).finally(tokens.reload),
    );
  }
  const revoke = ({ name }: Token) =>
    confirm({
      title: t.revokeOne(name),
      text: t.revokeHelp,
      submit: t.revoke,
      done: t.revoked,
      action: () => ok(api.DELETE("/v1/tokens/{name}", { params: { path: { name } } })).then(tokens.reload),
    });
  const buttons = (token: Token) => (
    <Button compact aria-label={t.revokeOne(token.name)} onClick={() => revoke(token)}>
      {t.revoke}
    </Button>
  );
  const empty = (
    <Empty icon={KeyRound} title={t.none}>
      {t.noneHelp}
    </Empty>
  );
  return (
    <Page title={t.title} about={t.about} add={{ text: t.add, onClick: () => setAdding(true) }}>
      <Grants label={t.title} of={tokens} buttons={buttons} empty={empty} />
      {adding && (
        <FormDialog title={t.add} submit={t.create} onSubmit={create} onClose={() => setAdding(false)}>
          <Field label={common.name} hint={t.nameHint}>
            <input name="name" required autocomplete="off" spellcheck={false} />
          </Field>
          <GrantFields grant={{ role: "read_only", queues: [], agent: "" }} />
        </FormDialog>
      )}
      {made && !adding && (
        <Secret title={t.made(made.name)} secret={made.secret} use={t.use} onClose={() => setMade(undefined)} />
      )}
    </Page>
  );
}
