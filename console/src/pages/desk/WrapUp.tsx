import { Check, Plus } from "lucide-preact";
import { api, ok } from "../../api/client";
import { clock } from "../../i18n/format";
import { type Agent, now } from "../../live/floor";
import { numberOf } from "../../records/contact";
import { act, Button, Card } from "../../ui";
import { type Caller, CallerHeading } from "./Call";
import { t } from "./strings";

interface Props {
  id: string;
  agent: Agent;
  last: Caller;
}

const extension = 30;
const longest = 3600; // As the API has it.

export function WrapUp({ id, agent, last }: Props) {
  const until = Date.parse(agent.wrap_up_until ?? "");
  const whole = (until - Date.parse(agent.activity_since ?? "")) / 1000 || 1;
  // The clock ticks once a second, so it can be from before the wrap-up began.
  const left = Math.min(whole, Math.max(0, (until - now.value) / 1000) || 0);
  const leave = (seconds: number) =>
    act(() => ok(api.PUT("/v1/agents/{id}/wrap-up", { params: { path: { id } }, body: { seconds } })));
  return (
    <section class="card call tone-violet" aria-label={t.call}>
      <header class="heading">
        <CallerHeading of={last} />
        <p class="countdown">
          <span class="muted small">{t.left}</span>
          <strong role="timer">{clock(left)}</strong>
        </p>
      </header>
      <div class="card-body stack">
        <progress aria-hidden="true" max={whole} value={left} />
        {agent.last_contact && <CallCodes id={id} agent={agent} />}
        <div class="row call-controls">
          <Button kind="primary" icon={Check} onClick={() => leave(0)}>
            {t.endWrapUp}
          </Button>
          <Button icon={Plus} onClick={() => leave(Math.min(longest, left + extension))}>
            {t.extend(extension)}
          </Button>
        </div>
      </div>
    </section>
  );
}

/** For a queue with no wrap-up, or an agent whose time ran out. */
export function LastCall({ id, agent, last }: Props) {
  return (
    <Card title={t.lastCall} about={`${numberOf(last)} · ${t.lastCallHelp}`}>
      <CallCodes id={id} agent={agent} />
    </Card>
  );
}

function CallCodes({ id, agent }: Omit<Props, "last">) {
  const file = (code: string) => ok(api.PUT("/v1/agents/{id}/code", { params: { path: { id } }, body: { code } }));
  return <Codes of={agent.wrap_up_codes} chosen={agent.last_code} file={file} />;
}

export function Codes({ of, chosen, file }: { of?: string[] | null; chosen?: string; file: (code: string) => Promise<unknown> }) {
  if (!of?.length) return null;
  return (
    <fieldset>
      <legend>{t.code}</legend>
      <div class="row choices tone-violet">
        {of.map((code) => (
          <Button key={code} aria-pressed={code === chosen} onClick={() => act(() => file(code))}>
            <span class="clip">{code}</span>
          </Button>
        ))}
      </div>
    </fieldset>
  );
}
