import { Download, Play } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, link, ok, type Schema } from "../../api/client";
import { describe } from "../../api/problem";
import { timeWithSeconds } from "../../i18n/format";
import { Button, Card, Notice } from "../../ui";
import { t } from "./strings";

export function Recordings({ contact }: { contact: Schema<"PastContact"> }) {
  const recorded = contact.visits.filter((v) => v.recorded);
  if (recorded.length === 0) return null;
  return (
    <Card title={t.recordings} about={t.playHelp}>
      {recorded.map((visit) => (
        <Player key={visit.visit} contactKey={contact.key} visit={visit} />
      ))}
    </Card>
  );
}

/** Fetches nothing until it is asked to, since the audit log takes a fetch for a listen. */
function Player({ contactKey: key, visit }: { contactKey: string; visit: Schema<"PastVisit"> }) {
  const [state, setState] = useState<{ open?: boolean; failure?: string }>({});
  const query = { visit: visit.visit };
  const address = link(`/v1/history/contacts/${encodeURIComponent(key)}/recording`, query);

  // An audio element does not say why the server refused it.
  const explain = () =>
    ok(
      api.GET("/v1/history/contacts/{key}/recording", {
        params: { path: { key }, query },
        headers: { Range: "bytes=0-0" },
        parseAs: "blob",
      }),
    ).then(
      () => setState({ failure: t.unplayable }),
      (error: unknown) => setState({ failure: describe(error) }),
    );

  return (
    <fieldset class="player">
      <legend>
        {t.playOf(visit.queue)} <span class="muted">{timeWithSeconds(visit.answered_at)}</span>
      </legend>
      <div class="row">
        {state.open ? (
          // oxlint-disable-next-line jsx-a11y/media-has-caption -- A call has no transcript.
          <audio ref={focus} controls autoplay src={address} aria-label={t.playOf(visit.queue)} onError={() => void explain()} />
        ) : (
          <Button kind="primary" icon={Play} onClick={() => setState({ open: true })}>
            {t.play}
          </Button>
        )}
        <a class="button" href={address} download>
          <Download />
          {t.download}
        </a>
      </div>
      {state.failure && <Notice tone="bad">{state.failure}</Notice>}
    </fieldset>
  );
}

/** The player takes the place of the button that had the focus. */
const focus = (element: HTMLElement | null) => element?.focus();
