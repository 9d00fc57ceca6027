import { number } from "../../i18n/format";
import { strings } from "../../i18n/strings";

export const t = strings(
  {
    title: "Settings",
    levelHelp: "It applies to the wallboard and to every report, past days included.",
    definition: "Definition",
    target: "Answer within",
    short: "A short abandon is under",
    alerts: "Alerts",
    alertsHelp: "A queue raises one at these limits, unless it has its own.",
    noAlert: "No alert",
    site: "Site",
    zone: "Time zone",
    zoneHelp: "Times are shown in it, and days begin at its midnight.",
    retention: "Keep history and recordings for",
    retentionHelp: "What is older is deleted for good.",
    adminsOnly: "Only an admin can change this.",
    forEver: "For ever",
    shortenTitle: (days: number) => `Delete what is older than ${number(days)} ${days === 1 ? "day" : "days"}?`,
    shortenHelp: "Older history and recordings will be deleted soon after you save. That cannot be undone.",
    shorten: "Save and delete",
    reasons: "Pause reasons",
    reasonsHelp: "One to a line. An agent picks one when they pause.",
  },
  {
    title: "设置",
    levelHelp: "适用于看板和所有报表，包括以往日期。",
    definition: "计算口径",
    target: "目标应答时间",
    short: "短时放弃的界限",
    alerts: "告警",
    alertsHelp: "队列达到以下阈值即告警；队列可单独设置。",
    noAlert: "不告警",
    site: "站点",
    zone: "时区",
    zoneHelp: "所有时间按此时区显示，每天从该时区的零点算起。",
    retention: "历史记录和录音保留",
    retentionHelp: "超过期限的数据将被永久删除。",
    adminsOnly: "只有管理员可以修改。",
    forEver: "永久",
    shortenTitle: (days: number) => `删除 ${number(days)} 天以前的数据？`,
    shortenHelp: "保存后，更早的历史记录和录音将很快被删除，且无法恢复。",
    shorten: "保存并删除",
    reasons: "小休原因",
    reasonsHelp: "每行一个，供坐席小休时选择。",
  },
);

export const definitions = strings(
  {
    "without-short-abandons": "Without short abandons",
    "with-abandons": "With all abandons",
    "of-answered": "Of answered calls",
    "of-queued": "Of all queued calls",
  },
  {
    "without-short-abandons": "不计短时放弃",
    "with-abandons": "计入全部放弃",
    "of-answered": "仅按已接听计算",
    "of-queued": "按全部排队来电计算",
  },
);

export const formulas = strings(
  {
    "without-short-abandons": "Answered in time ÷ (answered + abandoned − short abandons)",
    "with-abandons": "Answered in time ÷ (answered + abandoned)",
    "of-answered": "Answered in time ÷ answered",
    "of-queued": "Answered or abandoned in time ÷ queued",
  },
  {
    "without-short-abandons": "及时接听 ÷（已接听 + 已放弃 − 短时放弃）",
    "with-abandons": "及时接听 ÷（已接听 + 已放弃）",
    "of-answered": "及时接听 ÷ 已接听",
    "of-queued": "目标时间内接听或放弃 ÷ 排队总数",
  },
);
