import { strings } from "../i18n/strings";

export const t = strings(
  {
    more: "Show more",
    refresh: "Refresh",
    period: "Period",
    from: "From",
    to: "To",
    any: "Any time",
    today: "Today",
    yesterday: "Yesterday",
    week: "Last 7 days",
    month: "This month",
    lastMonth: "Last month",
    custom: "Choose dates…",
    zone: (zone: string) => `Times are in ${zone}.`,
    clear: "Clear the filters",
    noMatch: "Nothing matches",
    erased: "Erased customer",
    going: "In progress",
  },
  {
    more: "显示更多",
    refresh: "刷新",
    period: "时间范围",
    from: "开始日期",
    to: "结束日期",
    any: "不限",
    today: "今天",
    yesterday: "昨天",
    week: "最近 7 天",
    month: "本月",
    lastMonth: "上月",
    custom: "选择日期…",
    zone: (zone: string) => `时区：${zone}。`,
    clear: "清除筛选条件",
    noMatch: "没有符合条件的记录",
    erased: "已抹除的客户",
    going: "进行中",
  },
);

/** How a visit ended, by the API's codes. */
export const outcomes = strings(
  {
    completed: "Answered",
    self_served: "Served by the bot",
    abandoned: "Abandoned",
    timed_out: "Timed out",
    queue_closed: "Queue closed",
    overflowed: "Overflowed",
    moved: "Moved",
    exited: "Left by a key",
    callback: "Asked for a callback",
    unreached: "Not reached",
    transferred: "Sent elsewhere",
    lost: "Lost",
  },
  {
    completed: "已接听",
    self_served: "机器人已解决",
    abandoned: "已放弃",
    timed_out: "等待超时",
    queue_closed: "队列关闭",
    overflowed: "已溢出",
    moved: "已移至其他队列",
    exited: "按键退出",
    callback: "预约回呼",
    unreached: "未接通",
    transferred: "已转出",
    lost: "已丢失",
  },
);

export const directions = strings(
  { inbound: "Incoming", callback: "Callback", outbound: "Outgoing" },
  { inbound: "呼入", callback: "回呼", outbound: "外呼" },
);
