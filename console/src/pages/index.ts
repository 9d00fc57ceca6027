import type { PageDef } from "../app/page";
import { wallboardPage } from "./wallboard/Wallboard";

/** In the order of the menu. A user starts on the first that is open to them. */
export const pages: PageDef[] = [wallboardPage];
