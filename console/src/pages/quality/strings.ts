import { number } from "../../i18n/format";
import { strings } from "../../i18n/strings";

export const t = strings(
  {
    title: "Quality",
    about: "Conversations that are going wrong, as they happen.",
    open: "Open alerts",
    all: "All alerts",
    conversations: "Conversations",
    lastHour: "The last hour",
    inLastHour: "last hour",
    calm: "No open alerts",
    calmHelp: "An angry customer, a forbidden phrase or an unanswered message appears here by itself.",
    none: "No alerts yet",
    onlyNewest: (n: number) => `These are the newest ${number(n)}. Acknowledge some, or choose a queue, to see the rest.`,
    newest: (rule: string, queue: string) => `Newest alert: ${rule} ${queue}`,
  },
  {
    title: "实时质检",
    about: "正在出问题的会话，即时可见。",
    open: "待处理告警",
    all: "全部告警",
    conversations: "会话",
    lastHour: "最近一小时",
    inLastHour: "最近一小时",
    calm: "没有待处理的告警",
    calmHelp: "客户愤怒、坐席使用禁用语或消息超时未回复时，会自动显示在这里。",
    none: "还没有告警",
    onlyNewest: (n: number) => `仅显示最新的 ${number(n)} 条。处理一部分或选择队列后可查看其余告警。`,
    newest: (rule: string, queue: string) => `最新告警：${rule} ${queue}`,
  },
);
