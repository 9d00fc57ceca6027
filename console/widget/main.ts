// The script that a site embeds. Its own address says which gateway it belongs to.
import { Conversation, nothingKept, type Kept } from "./conversation.ts";
import { backOff, Link, type Welcome } from "./link.ts";
import { panel } from "./panel.ts";
import { notePage, Saved, type Page } from "./saved.ts";
import { wordsFor } from "./words.ts";

declare const STYLES: string;

const tagName = "holdfast-chat";
const script = document.currentScript as HTMLScriptElement;
const base = new URL(".", script.src).href;
/** The number is the version of what is saved. */
const keyOf = (name: string) => `holdfast/1/${base}/${name}`;
const pages = new Saved<Page[]>("sessionStorage", keyOf("pages"), []);
const identity = () => script.dataset.identity ?? "";

/** Whom the page claims to be for. It only keeps two users of one browser apart: the gateway checks the claim. */
function subject(): string {
  try {
    const claims = atob((identity().split(".")[1] ?? "").replaceAll("-", "+").replaceAll("_", "/"));
    return (JSON.parse(claims) as { sub?: string }).sub ?? "";
  } catch {
    return "";
  }
}

/** One who signs in takes their anonymous chat with them, and it is out of sight once they sign out. */
function keptFor(customer: string): Saved<Kept> {
  const saved = (who: string) => new Saved("localStorage", keyOf(`chat/${who}`), nothingKept);
  const [own, anonymous] = [saved(customer), saved("")];
  if (customer && !own.get().token && anonymous.get().token) {
    own.set(anonymous.get());
    anonymous.set(nothingKept);
  }
  return own;
}

/** Nothing is shown until the gateway has answered. To a page at another origin it never does, so only a chat under way keeps asking. */
async function greet(link: Link, kept: Kept): Promise<Welcome | undefined> {
  for (let failures = 0; !link.signal.aborted && (failures < 6 || kept.token); failures++) {
    try {
      return await link.ask<Welcome>("welcome");
    } catch (error) {
      await backOff(failures, error);
    }
  }
  return undefined;
}

async function mount(customer: string, signal: AbortSignal) {
  const link = new Link(base, signal);
  const kept = keptFor(customer);
  const welcome = await greet(link, kept.get());
  if (!welcome || signal.aborted || document.querySelector(tagName)) return;
  const host = document.body.appendChild(document.createElement(tagName));
  signal.addEventListener("abort", () => host.remove());
  const root = host.attachShadow({ mode: "open" });
  const styles = new CSSStyleSheet(); // Unlike a style element, this needs no leave from the page's security policy.
  styles.replaceSync(STYLES);
  root.adoptedStyleSheets = [styles];

  // A phone's keyboard covers the window without making it smaller.
  const fit = () => {
    host.style.setProperty("--visible-height", `${visualViewport?.height ?? innerHeight}px`);
    host.style.setProperty("--visible-top", `${visualViewport?.offsetTop ?? 0}px`);
  };
  for (const type of ["resize", "scroll"]) visualViewport?.addEventListener(type, fit, { signal });
  fit();

  const chat = new Conversation(
    link,
    kept,
    { identity, pages: () => notePage(pages), adopt: () => void keptFor(customer) },
    welcome,
  );
  const language = script.dataset.lang || document.documentElement.lang || navigator.language;
  panel(root, chat, wordsFor(language), new Saved("sessionStorage", keyOf("open"), false));
  chat.resume();
}

function start() {
  notePage(pages);
  // A page that changes its address without loading sets its title a moment later.
  const { navigation } = window as { navigation?: EventTarget };
  navigation?.addEventListener("currententrychange", () => setTimeout(() => notePage(pages), 250));

  let [customer, mounted] = [subject(), new AbortController()];
  void mount(customer, mounted.signal);
  new MutationObserver(() => {
    if (subject() === customer) return;
    mounted.abort();
    [customer, mounted] = [subject(), new AbortController()];
    void mount(customer, mounted.signal);
  }).observe(script, { attributeFilter: ["data-identity"] });
}

if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
else start();
