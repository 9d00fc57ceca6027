import type { LucideIcon } from "lucide-preact";
import type { ComponentType } from "preact";
import type { Me } from "../api/identity";

/** A page of the console. pages/index.ts lists them all. */
export interface PageDef {
  /** The first part of its address. */
  path: string;
  title: () => string;
  icon: LucideIcon;
  group: "floor" | "analytics" | "records" | "admin";
  /** This only hides what would be refused: the API is what checks. */
  allowed: (me: Me) => boolean;
  /** How many things on it await the user, for the menu to show. */
  count?: () => number;
  View: ComponentType;
}
