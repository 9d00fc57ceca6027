import { Problem } from "../api/problem";
import { t } from "./strings";

/** For the catch of a write that named a version. */
export function explainConflict(error: unknown): never {
  throw error instanceof Problem && error.status === 412 ? new Error(t.conflict) : error;
}
