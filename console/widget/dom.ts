// Every string becomes a text node or a property. Nothing here parses markup.

type Tags = HTMLElementTagNameMap;

export function make<K extends keyof Tags>(tag: K, className = "", ...children: (Node | string)[]): Tags[K] {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

export function named<E extends Element>(element: E, label: string, role?: string): E {
  element.setAttribute("aria-label", label);
  if (role) element.setAttribute("role", role);
  return element;
}

export function button(className: string, content: Node | string, onclick: () => void): HTMLButtonElement {
  return Object.assign(make("button", className, content), { type: "button", onclick });
}

/** Leaves the same text alone, which a screen reader would read again. */
export function show(element: HTMLElement, text: string) {
  if (element.textContent !== text) element.textContent = text;
}

const paths = {
  chat: "M6 4h12a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3h-6l-5 4v-4H6a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3z",
  down: "M6 9.5l6 6 6-6",
  send: "M12 19V5M6 11l6-6 6 6",
  star: "M12 3l2.7 5.8 6.3.8-4.6 4.4 1.2 6.3-5.6-3.1-5.6 3.1 1.2-6.3L3 9.6l6.3-.8z",
};

export function icon(name: keyof typeof paths): SVGElement {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", paths[name]);
  return svg;
}
