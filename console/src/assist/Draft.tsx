import "./assist.css";
import { Pencil, SendHorizontal, Sparkles, X } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { api, ok } from "../api/client";
import { Problem } from "../api/problem";
import { common } from "../i18n/common";
import { type Chat, fromCustomer } from "../live/chats";
import { listen } from "../live/listen";
import { amend, noteOn } from "../live/notes";
import { send } from "../live/outbox";
import { act, Button } from "../ui";
import { assist, isOver, type Job } from "./status";
import { t } from "./strings";

/** A model may repeat what stood for personal data, such as [phone], or leave a blank of its own. */
const mask = /\[[^\]\n]{1,30}\]/;

/** Asks for a reply. It is left out while the chat has one. */
export function DraftButton({ chat }: { chat: Chat }) {
  const [asking, setAsking] = useState(false);
  if (!assist.value || noteOn(chat.id).job) return null;
  const able = !asking && chat.messages.length > 0;
  async function ask() {
    setAsking(true);
    const job = await ok(api.POST("/v1/assist/jobs", { body: { kind: "reply", contact: chat.key } })).finally(() =>
      setAsking(false),
    );
    amend(chat.id, { job: job.id });
  }
  return (
    <Button compact kind="quiet" icon={Sparkles} label={t.draftReply} aria-disabled={!able} onClick={() => able && act(ask)}>
      {t.draft}
    </Button>
  );
}

/** Follows a job to its end. Only the chat in view does, since a browser has few connections. */
function useJob(id: string, chat: string) {
  const [job, setJob] = useState<Job>();
  useEffect(() => {
    const stop = listen<Job>(`/v1/assist/jobs/${encodeURIComponent(id)}/stream`, {
      silence: 30_000,
      onMessage(next) {
        setJob(next);
        if (isOver(next)) queueMicrotask(stop); // After listen has set its timers.
      },
      // A stream does not say why it was refused.
      onBreak: () =>
        void ok(api.GET("/v1/assist/jobs/{id}", { params: { path: { id } } })).catch(
          (error: unknown) => error instanceof Problem && error.status === 404 && amend(chat, { job: undefined }),
        ),
    });
    return stop;
  }, [id, chat]);
  return job;
}

/** The model's reply, as it is written. It is apart from the agent's own, so that Enter can never send it. */
export function Draft({ id, chat, onEdit }: { id: string; chat: Chat; onEdit: (text: string) => void }) {
  const job = useJob(id, chat.id);
  const box = useRef<HTMLParagraphElement>(null);
  const [text, writing] = [job?.state === "failed" ? "" : (job?.text ?? "").trim(), !job || !isOver(job)];
  useLayoutEffect(() => box.current?.scrollTo(0, writing ? box.current.scrollHeight : 0), [text, writing]);

  const flaw = job?.output_cut ? t.outputCut : mask.test(text) && t.masked;
  const outdated = job && fromCustomer(chat).some((m) => Date.parse(m.at) > Date.parse(job.submitted_at));
  const progress = text ? t.writing : t.waiting;
  const verdict = job?.error ? t.failed(job.error) : flaw || (outdated ? t.outdated : t.check);
  const discard = () => amend(chat.id, { job: undefined });
  function approve() {
    const { draft } = noteOn(chat.id);
    send(chat.id, text);
    amend(chat.id, { draft, job: undefined });
  }
  function edit() {
    discard();
    onEdit(text);
  }

  return (
    <section class="draft" aria-label={t.drafted}>
      {text && (
        <p ref={box} class="prose" dir="auto" aria-busy={writing}>
          {text}
        </p>
      )}
      <output class={job?.error ? "hint refused" : "hint"}>
        {writing && <span class="spinner" />}
        {writing ? progress : verdict}
      </output>
      {/* Discard keeps its place, so that a late click on it cannot land on a button that has just appeared. */}
      <div class="row">
        <Button compact kind="quiet" icon={X} onClick={discard}>
          {t.discard}
        </Button>
        {!writing && text && (
          <Button compact icon={Pencil} onClick={edit}>
            {common.edit}
          </Button>
        )}
        {!writing && text && !flaw && (
          <Button compact icon={SendHorizontal} onClick={approve}>
            {t.approve}
          </Button>
        )}
      </div>
    </section>
  );
}
