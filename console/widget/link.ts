// The gateway's routes. Any node may answer any request, and every one is safe to repeat.

export interface Welcome {
  title: string;
  greeting: string;
  agent_label: string;
  closed_text: string;
  open: boolean;
  ticket: string;
}

export interface Line {
  id: string;
  from: "customer" | "agent" | "bot";
  text: string;
  at: string;
}

export interface Standing {
  state: "bot" | "waiting" | "talking" | "ended";
  position?: number;
  reason?: "finished" | "closed" | "unanswered" | "left" | "forgotten";
  rated?: boolean;
}

export interface Update extends Standing {
  whole: boolean;
  messages: Line[];
}

/** The gateway's own answer that it will not do something. Any other failure may pass. */
export class Refusal extends Error {
  constructor(
    readonly code: string,
    detail: string,
    readonly waitSeconds: number,
  ) {
    super(detail);
  }
}

export const codeOf = (error: unknown) => (error instanceof Refusal ? error.code : "");

/** Three of the stream's heartbeats. A node that has frozen closes nothing. */
const silence = 16_000;

export class Link {
  constructor(
    private readonly base: string,
    readonly signal: AbortSignal,
  ) {}

  async ask<T>(route: string, token?: string, body?: object): Promise<T> {
    return this.request(route, token, body, this.signal, async (response) => (await response.json()) as T);
  }

  /** Returns when the stream ends. */
  async follow(token: string, until: AbortSignal, take: (update: Update) => void): Promise<void> {
    await this.request("stream", token, undefined, until, async (response, alive) => {
      const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
      for (let text = "", chunk = await reader?.read(); chunk?.value !== undefined; chunk = await reader?.read()) {
        alive();
        const events = (text + chunk.value).split("\n\n");
        text = events.pop() ?? "";
        for (const event of events) if (event.startsWith("data:")) take(JSON.parse(event.slice(5)) as Update);
      }
    });
  }

  private async request<T>(
    route: string,
    token: string | undefined,
    body: object | undefined,
    until: AbortSignal,
    read: (response: Response, alive: () => void) => Promise<T>,
  ): Promise<T> {
    until.throwIfAborted();
    const control = new AbortController();
    const abort = () => control.abort();
    let timer = setTimeout(abort, silence);
    until.addEventListener("abort", abort);
    try {
      const response = await fetch(new URL(route, this.base), {
        ...(body && { method: "POST", body: JSON.stringify(body) }),
        headers: token ? { Authorization: `Bearer ${token}` } : {},
        credentials: "omit",
        referrerPolicy: "strict-origin", // Under a page's own no-referrer, some browsers would name no origin.
        signal: control.signal,
      });
      if (response.ok) {
        return await read(response, () => {
          clearTimeout(timer);
          timer = setTimeout(abort, silence);
        });
      }
      const problem = (await response.json()) as { code?: string; detail?: string };
      const code = response.status < 500 ? (problem.code ?? "") : "";
      throw new Refusal(code, problem.detail ?? "", Number(response.headers.get("Retry-After")) || 0);
    } finally {
      clearTimeout(timer);
      until.removeEventListener("abort", abort);
    }
  }
}

/** Waits after so many failures in a row, for a time that spreads a dead node's visitors out. */
export function backOff(failures: number, error?: unknown): Promise<void> {
  const asked = error instanceof Refusal ? error.waitSeconds * 1000 : 0;
  const wait = Math.min(250 * 2 ** failures, 10_000) * (0.5 + Math.random() / 2);
  return new Promise((done) => setTimeout(done, Math.max(asked, wait)));
}
