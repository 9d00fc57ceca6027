// What outlasts a page. Where the browser refuses storage, it lasts as long as the page does.

/** A value in storage, which other tabs may change between two reads. */
export class Saved<T> {
  private refused = false;

  constructor(
    private readonly area: "localStorage" | "sessionStorage",
    readonly key: string,
    private value: T,
  ) {}

  get(): T {
    try {
      const text = this.refused ? null : window[this.area].getItem(this.key);
      if (text) this.value = JSON.parse(text) as T;
    } catch {
      this.refused = true;
    }
    return this.value;
  }

  set(value: T) {
    this.value = value;
    try {
      window[this.area].setItem(this.key, JSON.stringify(value));
    } catch {
      this.refused = true;
    }
  }
}

export interface Page {
  url: string;
  title: string;
}

const mostPages = 10;

/** Notes the present page, without its query or fragment, where secrets travel. */
export function notePage(pages: Saved<Page[]>): Page[] {
  const page = {
    url: (location.origin + location.pathname).slice(0, 2000),
    title: Array.from(document.title).slice(0, 200).join(""),
  };
  const all = pages.get();
  pages.set([...(all.at(-1)?.url === page.url ? all.slice(0, -1) : all), page].slice(-mostPages));
  return pages.get();
}
