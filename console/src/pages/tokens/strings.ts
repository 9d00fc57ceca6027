import { strings } from "../../i18n/strings";

export const t = strings(
  {
    title: "API tokens",
    about: "For programs that call the API, and for wall displays.",
    add: "Create a token",
    create: "Create",
    nameHint: "What will use it. The audit log shows this name.",
    made: (name: string) => `New token: ${name}`,
    use: "Send it in the header Authorization: Bearer, or sign in with it.",
    none: "No tokens yet",
    noneHelp: "Give each program its own, with the least role that it needs. The admin token is not listed.",
    revoke: "Revoke",
    revokeOne: (name: string) => `Revoke ${name}`,
    revokeHelp: "Whatever uses it is refused at once, and displays that signed in with it are signed out.",
    revoked: "The token has been revoked.",
  },
  {
    title: "API 令牌",
    about: "供调用 API 的程序和大屏使用。",
    add: "创建令牌",
    create: "创建",
    nameHint: "写明用途。审计日志会显示此名称。",
    made: (name: string) => `新令牌：${name}`,
    use: "请在 Authorization: Bearer 请求头中发送，或用它登录。",
    none: "还没有令牌",
    noneHelp: "请为每个程序单独创建，并只授予所需的最小角色。管理员令牌不在此列出。",
    revoke: "吊销",
    revokeOne: (name: string) => `吊销 ${name}`,
    revokeHelp: "使用该令牌的程序将立即被拒绝，用它登录的大屏也会退出。",
    revoked: "令牌已吊销。",
  },
);
