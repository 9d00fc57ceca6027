import type { PageDef } from "../app/page";
import { agentsPage } from "./agents/Agents";
import { auditPage } from "./audit/Audit";
import { callersPage } from "./callers/Callers";
import { clusterPage } from "./cluster/Cluster";
import { deskPage } from "./desk/Desk";
import { historyPage } from "./history/History";
import { knowledgePage } from "./knowledge/Knowledge";
import { qualityPage } from "./quality/Quality";
import { queuesPage } from "./queues/Queues";
import { receptionPage } from "./reception/Reception";
import { reportsPage } from "./reports/Reports";
import { rulesPage } from "./rules/Rules";
import { scorecardsPage } from "./scorecards/Scorecards";
import { settingsPage } from "./settings/Settings";
import { ticketsPage } from "./tickets/Tickets";
import { tokensPage } from "./tokens/Tokens";
import { topicsPage } from "./topics/Topics";
import { usagePage } from "./usage/Usage";
import { usersPage } from "./users/Users";
import { wallboardPage } from "./wallboard/Wallboard";
import { webhooksPage } from "./webhooks/Webhooks";

/** In the order of the menu. A user starts on the first that is open to them. */
export const pages: PageDef[] = [
  wallboardPage,
  callersPage,
  agentsPage,
  queuesPage,
  deskPage,
  qualityPage,
  topicsPage,
  receptionPage,
  scorecardsPage,
  historyPage,
  reportsPage,
  ticketsPage,
  knowledgePage,
  settingsPage,
  rulesPage,
  usersPage,
  tokensPage,
  webhooksPage,
  usagePage,
  auditPage,
  clusterPage,
];
