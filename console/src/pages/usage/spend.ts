import type { Schema } from "../../api/client";
import { language } from "../../app/preferences";

export const tokensOf = (s: Schema<"Spend">) => s.prompt_tokens + s.completion_tokens + s.estimated_tokens;

/** The prices name no currency, and one job may cost a thousandth of a cent. */
export const money = (amount: number) =>
  amount.toLocaleString(language.value, { minimumFractionDigits: 2, maximumFractionDigits: amount < 1 ? 6 : 2 });
