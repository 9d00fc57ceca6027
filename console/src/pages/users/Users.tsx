import { Pencil, Trash2, UserCog } from "lucide-preact";
import { useState } from "preact/hooks";
import { explainConflict } from "../../admin/conflict";
import { GrantFields, grantIn, Grants } from "../../admin/Grant";
import { api, ok, type Schema } from "../../api/client";
import { isAdmin } from "../../api/identity";
import type { PageDef } from "../../app/page";
import { route } from "../../app/route";
import { common } from "../../i18n/common";
import { Filters, isFiltered, NoMatch, TextFilter } from "../../records/Filters";
import { everything } from "../../records/Paged";
import { Button, confirm, Empty, Field, FormDialog, Page, textIn, useLoad } from "../../ui";
import { t } from "./strings";

export const usersPage: PageDef = {
  path: "users",
  title: () => t.title,
  icon: UserCog,
  group: "admin",
  allowed: isAdmin,
  View: Users,
};

type User = Schema<"User"> & { name: string };

function Users() {
  const users = useLoad(
    (signal) => everything((query) => ok(api.GET("/v1/users", { params: { query }, signal }))) as Promise<User[]>,
    [],
  );
  const [editing, setEditing] = useState<User | "new">();
  const wanted = route.value.query.search?.toLowerCase() ?? "";

  const remove = ({ name }: User) =>
    confirm({
      title: t.remove(name),
      text: t.removeHelp,
      submit: common.remove,
      done: t.removed,
      action: () => ok(api.DELETE("/v1/users/{name}", { params: { path: { name } } })).then(users.reload),
    });
  const buttons = (user: User) => (
    <>
      <Button compact kind="quiet" icon={Pencil} label={t.edit(user.name)} onClick={() => setEditing(user)} />
      <Button compact kind="quiet" icon={Trash2} label={t.remove(user.name)} onClick={() => remove(user)} />
    </>
  );
  const empty = isFiltered() ? (
    <NoMatch />
  ) : (
    <Empty icon={UserCog} title={t.none}>
      {t.noneHelp}
    </Empty>
  );
  return (
    <Page title={t.title} about={t.about} add={{ text: t.add, onClick: () => setEditing("new") }}>
      <Filters>
        <TextFilter name="search" label={common.search} />
      </Filters>
      <Grants
        label={t.title}
        of={users}
        only={(u) => [u.name, u.agent].some((text) => text?.toLowerCase().includes(wanted))}
        buttons={buttons}
        empty={empty}
      />
      {editing && (
        <UserDialog
          user={editing === "new" ? undefined : editing}
          onChanged={users.reload}
          onClose={() => setEditing(undefined)}
        />
      )}
    </Page>
  );
}

function UserDialog({ user, onChanged, onClose }: { user?: User; onChanged: () => void; onClose: () => void }) {
  async function save(form: FormData) {
    const body = { ...grantIn(form), password: (form.get("password") as string) || undefined };
    const request = user
      ? api.PUT("/v1/users/{name}", { params: { path: { name: user.name } }, body: { ...body, version: user.version } })
      : api.POST("/v1/users", { body: { ...body, name: textIn(form, "name") } });
    await ok(request).catch(explainConflict).finally(onChanged);
  }
  return (
    <FormDialog title={user ? t.edit(user.name) : t.add} onSubmit={save} done={common.saved} onClose={onClose}>
      {!user && (
        <Field label={t.userName}>
          <input name="name" required autocomplete="off" autocapitalize="none" spellcheck={false} />
        </Field>
      )}
      <GrantFields grant={user ?? { role: "agent", queues: [], agent: "" }} />
      <Field label={user ? t.newPassword : t.password} hint={user ? t.newPasswordHint : t.passwordHint}>
        <input name="password" type="password" required={!user} minLength={10} autocomplete="new-password" />
      </Field>
    </FormDialog>
  );
}
