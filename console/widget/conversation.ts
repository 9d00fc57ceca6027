import { backOff, codeOf, type Line, type Link, type Standing, type Update, type Welcome } from "./link.ts";
import type { Page, Saved } from "./saved.ts";

export interface Unsent {
  id: string;
  text: string;
  refused?: boolean;
}

/** What every tab shares. A message is here from before it is first sent until it is acknowledged. */
export interface Kept {
  ticket?: string;
  token?: string;
  outbox: Unsent[];
  /** How many replies the visitor has seen. */
  seen: number;
}

export const nothingKept: Kept = { outbox: [], seen: 0 };

interface Site {
  identity(): string;
  pages(): Page[];
  /** Takes over an anonymous chat, if there is one. */
  adopt(): void;
}

const same = (a: Line, b: Line) => a.from === b.from && a.id === b.id;
const newID = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

/** One visitor's chat, from their first message to their rating. */
export class Conversation {
  lines: Line[] = [];
  standing?: Standing;
  /** Why sending, or hearing, is held up. */
  troubles: { sending?: "offline" | "limited"; hearing?: "offline" } = {};
  onChange = () => {};

  private token?: string;
  private stream = new AbortController();
  private flushing = false;

  constructor(
    private readonly link: Link,
    private readonly saved: Saved<Kept>,
    private readonly site: Site,
    public welcome: Welcome,
  ) {
    const { signal } = link;
    addEventListener("storage", (event) => event.key === saved.key && this.resume(), { signal });
    document.addEventListener("visibilitychange", () => this.listen(), { signal });
    signal.addEventListener("abort", () => this.stream.abort());
  }

  get kept(): Kept {
    return this.saved.get();
  }

  get replies(): number {
    return this.lines.filter((line) => line.from !== "customer").length;
  }

  /** Takes up what an earlier page, or another tab, has kept. */
  resume() {
    const { token } = this.kept;
    if (token !== this.token) {
      [this.token, this.lines, this.standing] = [token, [], undefined];
      this.listen();
    }
    void this.flush();
    this.onChange();
  }

  say(text: string) {
    this.keep(({ outbox }) => ({ outbox: [...outbox, { id: newID(), text }] }));
  }

  markSeen() {
    if (this.replies > this.kept.seen) this.saved.set({ ...this.kept, seen: this.replies });
  }

  /** Leaves an ended chat, and returns the text that it did not take. */
  restart(): string {
    const unsent = this.kept.outbox.map(({ text }) => text);
    this.keep(() => ({ ...nothingKept, ticket: undefined, token: undefined }));
    this.refresh().catch(() => {}); // The hours stay as last seen.
    return unsent.join("\n");
  }

  /** Asks for a person, ends the chat or rates it, and keeps asking while there is no answer. */
  async act(act: { type: "person" | "close" } | { type: "rating"; rating: number; comment: string }) {
    for (let failures = 0, { token } = this; token === this.token && !this.link.signal.aborted; failures++) {
      try {
        const standing = await this.link.ask<Standing>("send", token, act);
        if (token === this.token && act.type === "rating") this.standing = standing; // The stream tells of the others.
        break;
      } catch (error) {
        if (codeOf(error) === "no_chat") this.forgotten();
        if (codeOf(error) && codeOf(error) !== "too_many") break;
        await backOff(failures, error);
      }
    }
    this.onChange();
  }

  async refresh(): Promise<Welcome> {
    this.welcome = await this.link.ask<Welcome>("welcome");
    this.onChange();
    return this.welcome;
  }

  private keep(change: (kept: Kept) => Partial<Kept>) {
    this.saved.set({ ...this.kept, ...change(this.kept) });
    this.resume();
  }

  private async open(): Promise<void> {
    if (!this.kept.ticket) {
      const { ticket } = await this.refresh();
      this.keep((kept) => ({ ticket: kept.ticket ?? ticket }));
    }
    const ask = (identity: string) =>
      this.link.ask<{ token: string }>("open", undefined, { ticket: this.kept.ticket, identity, pages: this.site.pages() });
    const { token } = await ask(this.site.identity()).catch((error: unknown) => {
      if (codeOf(error) !== "identity") throw error;
      console.warn("Holdfast: this chat is anonymous.", error); // That is better than none.
      return ask("");
    });
    this.keep((kept) => ({ token: kept.token ?? token }));
  }

  /** Sends the outbox, one at a time so that it keeps its order. */
  private async flush() {
    if (this.flushing) return;
    this.flushing = true;
    const next = () => (this.link.signal.aborted ? undefined : this.kept.outbox.find(({ refused }) => !refused));
    for (let failures = 0, message = next(); message; message = next()) {
      const { id, text } = message;
      try {
        if (!this.token) await this.open();
        const { token } = this;
        const line = await this.link.ask<Line>("send", token, { id, text });
        if (token === this.token) this.add([line]);
        [failures, this.troubles.sending] = [0, undefined];
      } catch (error) {
        const code = codeOf(error);
        if (code === "ticket") {
          this.keep(() => ({ ticket: undefined }));
          await backOff(failures++);
        } else if (code && code !== "too_many") {
          this.troubles.sending = undefined;
          this.keep(({ outbox }) => ({ outbox: outbox.map((m) => (m.id === id ? { ...m, refused: true } : m)) }));
        } else {
          if (code || failures > 0) this.troubles.sending = code ? "limited" : "offline";
          this.onChange();
          await backOff(failures++, error);
        }
      }
    }
    [this.flushing, this.troubles.sending] = [false, undefined];
    this.onChange();
  }

  private add(lines: Line[]) {
    const fresh = lines.filter((line) => !this.lines.some((old) => same(old, line)));
    this.lines = [...this.lines, ...fresh].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
    const stored = new Set(lines.filter((line) => line.from === "customer").map((line) => line.id));
    this.keep(({ outbox }) => ({ outbox: outbox.filter(({ id }) => !stored.has(id)) }));
  }

  private take({ whole, messages, ...standing }: Update) {
    [this.standing, this.troubles.hearing] = [standing, undefined];
    if (whole) {
      // What a failover of the store has lost is sent again.
      const lost = this.lines.filter((old) => old.from === "customer" && !messages.some((line) => same(old, line)));
      this.lines = [];
      this.saved.set({ ...this.kept, outbox: [...lost.map(({ id, text }) => ({ id, text })), ...this.kept.outbox] });
    }
    this.add(messages);
  }

  private forgotten() {
    this.troubles.hearing = undefined;
    if (this.lines.length + this.kept.outbox.length === 0) {
      this.restart();
      this.site.adopt();
      this.resume();
    } else this.standing = { state: "ended", reason: "forgotten" };
    this.onChange();
  }

  /** A hidden tab lets go of its stream, since a browser has only six connections for all its tabs. */
  private listen() {
    this.stream.abort();
    this.stream = new AbortController();
    this.troubles.hearing = undefined;
    if (this.token && !document.hidden && !this.link.signal.aborted) void this.follow(this.token, this.stream.signal);
  }

  private async follow(token: string, until: AbortSignal) {
    for (let failures = 0; !until.aborted; failures++) {
      let failure: unknown;
      try {
        await this.link.follow(token, until, (update) => {
          failures = 0;
          this.take(update);
        });
      } catch (error) {
        failure = error;
      }
      if (until.aborted) return;
      if (codeOf(failure) === "no_chat") return this.forgotten();
      if (failures > 0) this.troubles.hearing = "offline";
      this.onChange();
      await backOff(failures, failure);
    }
  }
}
