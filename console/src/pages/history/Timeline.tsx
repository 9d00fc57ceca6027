import type { Schema } from "../../api/client";
import { clock, timeWithSeconds } from "../../i18n/format";
import { named } from "../../i18n/strings";
import { outcomes } from "../../records/strings";
import { Card, type Tone } from "../../ui";
import { chatSteps, parts, results, steps, t } from "./strings";

type Step = Schema<"Step">;

const tones: Record<string, Tone> = {
  queued: "accent",
  answered: "good",
  handed_over: "good",
  missed: "warn",
  coded: "violet",
  wrapped_up: "violet",
};

function details({ type, detail = "", role = "", seconds = 0 }: Step): string {
  const priority = seconds !== 0 && t.priority(seconds);
  const ofClass = detail && `${t.class} ${detail}`;
  const what =
    { missed: named(results, detail), ended: named(outcomes, detail), queued: ofClass, reranked: ofClass }[type] ?? detail;
  return [named(parts, role), what, type === "wrapped_up" ? clock(seconds) : priority].filter(Boolean).join(" · ");
}

export function Timeline({ contact }: { contact: Schema<"PastContact"> }) {
  const start = Date.parse(contact.arrived_at);
  // Each later visit arrives anew, which says nothing that joining its queue does not.
  const shown = (contact.timeline ?? []).filter((step, i) => step.type !== "arrived" || i === 0);
  return (
    <Card title={t.timeline}>
      <ol class="timeline">
        {shown.map((step, i) => (
          <li key={i} class={`tone-${step.detail === "abandoned" ? "bad" : (tones[step.type] ?? "neutral")}`}>
            <time class="muted" dateTime={step.time}>
              {timeWithSeconds(step.time)}
            </time>
            <p>
              {((contact.medium === "chat" && chatSteps[step.type]) || steps[step.type])?.({
                agent: step.agent ?? "",
                queue: step.queue,
              }) ?? step.type}
              <span class="aside">{details(step)}</span>
            </p>
            <span class="muted small">+{clock((Date.parse(step.time) - start) / 1000)}</span>
          </li>
        ))}
      </ol>
    </Card>
  );
}
