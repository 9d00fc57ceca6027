import { strings } from "../../i18n/strings";

export const t = strings(
  {
    title: "Users",
    about: "People who sign in with a password.",
    add: "Add a user",
    edit: (name: string) => `Edit ${name}`,
    userName: "User name",
    password: "Password",
    passwordHint: "At least 10 characters. They can change it once they are signed in.",
    newPassword: "New password",
    newPasswordHint: "Leave it empty to keep theirs. A new one signs them out everywhere.",
    none: "No users yet",
    noneHelp: "Add one for each person, so that the audit log says who did what.",
    remove: (name: string) => `Remove ${name}`,
    removeHelp: "They are signed out at once. Their agent and their history stay.",
    removed: "The user has been removed.",
    conflict:
      "Someone else has changed this user meanwhile, so nothing was saved. Close this, and open it again to see their change.",
  },
  {
    title: "用户",
    about: "使用密码登录的人员。",
    add: "添加用户",
    edit: (name: string) => `编辑 ${name}`,
    userName: "用户名",
    password: "密码",
    passwordHint: "至少 10 个字符。用户登录后可自行修改。",
    newPassword: "新密码",
    newPasswordHint: "留空则保持原密码。设置新密码后，该用户的全部会话都会退出。",
    none: "还没有用户",
    noneHelp: "请为每个人添加账号，以便审计日志记录是谁做了什么。",
    remove: (name: string) => `删除 ${name}`,
    removeHelp: "该用户将立即退出登录，其坐席和历史记录会保留。",
    removed: "用户已删除。",
    conflict: "其他人刚刚修改了该用户，因此未保存。请关闭后重新打开以查看修改。",
  },
);
