import { api, ok, type Schema } from "../../api/client";
import { states } from "../../i18n/common";
import { time } from "../../i18n/format";
import { type Agent, site } from "../../live/floor";
import { act, Button, confirm, doing, looks, Since } from "../../ui";
import { t } from "./strings";

/** What the agent is doing, and one click for each state that they can choose. */
export function StateBar({ id, agent }: { id: string; agent: Agent }) {
  const { what, since } = doing(agent);
  const { tone, icon: Icon } = looks[what];
  const reasons = site.value?.pause_reasons ?? [];
  const chosen = [states[agent.state ?? "offline"], agent.state === "paused" && agent.reason].filter(Boolean).join(" · ");
  const busy = what === "wrap_up" || Boolean(agent.contact);
  const held = agent.chats?.length ?? 0;

  function choice(body: Schema<"StateChange">, text: string) {
    const look = looks[body.state === "ready" ? "idle" : body.state];
    const action = () => ok(api.PUT("/v1/agents/{id}/state", { params: { path: { id } }, body }));
    return (
      <span key={text} class={`tone-${look.tone}`}>
        <Button
          icon={look.icon}
          aria-label={body.reason && t.pauseFor(body.reason)}
          aria-pressed={agent.state === body.state && (!body.reason || body.reason === agent.reason)}
          onClick={() =>
            body.state === "offline" && held > 0
              ? confirm({ title: t.leaveTitle, text: t.leaveHelp, submit: t.leave, action })
              : act(action)
          }
        >
          <span class="clip">{text}</span>
        </Button>
      </span>
    );
  }

  return (
    <section class="card state-bar live" aria-label={t.myState}>
      <div class={`state-now tone-${tone}`}>
        <Icon />
        <div>
          <p>
            <output>{what === "paused" ? chosen : states[what]}</output>{" "}
            <span class="muted">
              <Since at={since} />
            </span>
          </p>
          {busy && agent.state !== "ready" && <p class="muted small">{t.afterCall(chosen)}</p>}
          {held > 0 && (
            <p class="muted small">
              {agent.state === "ready" ? t.load(held, agent.chat_capacity ?? 0) : `${chosen} · ${t.finishing}`}
            </p>
          )}
          {agent.shift_end && <p class="muted small">{t.shiftEnds(time(agent.shift_end))}</p>}
          {agent.off_hook && <p class="muted small">{t.offHook}</p>}
        </div>
      </div>
      <div class="row choices">
        {choice({ state: "ready" }, states.ready)}
        {reasons.length > 0
          ? reasons.map((reason) => choice({ state: "paused", reason }, reason))
          : choice({ state: "paused" }, t.pause)}
        {choice({ state: "offline" }, states.offline)}
      </div>
    </section>
  );
}
