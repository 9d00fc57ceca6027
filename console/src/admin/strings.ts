import { strings } from "../i18n/strings";

export const t = strings(
  {
    role: "Role",
    queues: "Queues",
    queuesHint: "With none ticked, they have every queue.",
    agentHint: "The agent whose desk this is.",
    ownAgentHint: "Optional. It gives them a desk, and a phone for listening in and calling out.",
    created: "Created",
    conflict: "Someone else has changed this meanwhile, so nothing was saved. Open it again to see their change.",
    secret: "Secret",
    once: "Copy it now. It is not shown again.",
    copy: "Copy",
    copied: "Copied",
  },
  {
    role: "角色",
    queues: "队列",
    queuesHint: "不勾选则可访问全部队列。",
    agentHint: "该账号使用哪个坐席的工作台。",
    ownAgentHint: "可选。关联后可使用工作台，并用该坐席的话机监听和外呼。",
    created: "创建时间",
    conflict: "其他人刚刚修改了此项，因此未保存。请重新打开以查看修改。",
    secret: "密钥",
    once: "请立即复制，此后不会再显示。",
    copy: "复制",
    copied: "已复制",
  },
);

export const powers = strings(
  {
    admin: "Can do everything, including users and dial strings.",
    supervisor: "Runs the floor, and reads history, recordings and reports.",
    agent: "Has only their own desk.",
    read_only: "Sees the floor, history and reports. Changes nothing, and hears no recording.",
  },
  {
    admin: "可执行全部操作，包括管理用户和拨号串。",
    supervisor: "管理现场，查看历史记录、录音和报表。",
    agent: "只能使用自己的工作台。",
    read_only: "可查看现场、历史记录和报表，不能更改，也不能收听录音。",
  },
);
