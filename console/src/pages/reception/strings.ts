import { number } from "../../i18n/format";
import { strings } from "../../i18n/strings";

export const t = strings(
  {
    title: "Reception",
    about: "How calls and chats are being received, and which queue is drowning.",
    queues: "By queue",
    queuesHelp: "Waiting, the longest wait and who is ready are as of now. The rest cover the period.",
    agents: "By agent",
    agentsHelp: "The slowest to reply come first.",
    coping: "Coping",
    ready: "Ready",
    arrivals: "Calls and chats",
    queued: "Joined a queue",
    delays: "Mean waits",
    perStep: (minutes: number) => (minutes === 1 ? "Each minute" : `Each ${number(minutes)} minutes`),
    noQueues: "There are no queues yet",
    noAgents: "No agent has done anything in this period",
  },
  {
    title: "实时接待",
    about: "电话和会话的接待情况，以及哪个队列已不堪重负。",
    queues: "按队列",
    queuesHelp: "排队人数、最长等待和就绪坐席为当前值，其余为所选时间范围内的统计。",
    agents: "按坐席",
    agentsHelp: "回复最慢的排在最前。",
    coping: "正常",
    ready: "就绪坐席",
    arrivals: "电话与会话量",
    queued: "进入队列",
    delays: "平均等待",
    perStep: (minutes: number) => `每 ${number(minutes)} 分钟`,
    noQueues: "还没有队列",
    noAgents: "这段时间没有坐席接待",
  },
);

/** Why a queue is drowning, by the API's codes. */
export const strains = strings(
  { long_wait: "Long wait", abandons: "Many give up", slow_replies: "Slow replies" },
  { long_wait: "等待过久", abandons: "放弃过多", slow_replies: "回复过慢" },
);
