// All text reaches the page through these, as text nodes and never as HTML.

export function byId<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

export function element(tag: string, className: string, ...children: (Node | string)[]) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** The checker's messages have code between backticks. */
export function prose(className: string, text: string): HTMLElement {
  const parts = text.split(/`([^`]+)`/).map((it, at) => (at % 2 ? element("code", "", it) : it));
  return element("span", className, ...parts);
}
