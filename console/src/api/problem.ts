import { common } from "../i18n/common";

/** A refusal by the API. Its message is the server's own account. */
export class Problem extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** What to tell the user about a failure. */
export function describe(error: unknown): string {
  if (error instanceof Problem && error.status === 0) return common.unreachable;
  const text = error instanceof Error ? error.message : String(error);
  return text.charAt(0).toUpperCase() + text.slice(1);
}
