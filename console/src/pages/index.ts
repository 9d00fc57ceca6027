import type { PageDef } from "../app/page";
import { agentsPage } from "./agents/Agents";
import { callersPage } from "./callers/Callers";
import { clusterPage } from "./cluster/Cluster";
import { queuesPage } from "./queues/Queues";
import { settingsPage } from "./settings/Settings";
import { wallboardPage } from "./wallboard/Wallboard";

/** In the order of the menu. A user starts on the first that is open to them. */
export const pages: PageDef[] = [wallboardPage, callersPage, agentsPage, queuesPage, settingsPage, clusterPage];
