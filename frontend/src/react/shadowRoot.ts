// Codraft's elements on somebody else's page: in shadow roots, with styles that a strict Content-Security-Policy allows.

import marks from "./styles/marks.css?inline";
import page from "./styles/page.css?inline";
import theme from "./styles/theme.css?inline";

// Without `!important` the page's rules would reach the host, and be inherited from there.
const ISOLATED = `
  :host { all: initial !important; display: contents !important; }
  :host { color-scheme: inherit !important; visibility: inherit !important; }
  :host(codraft-button) { display: block !important; }`;
const TYPING_EVENTS = ["keydown", "keyup", "keypress", "beforeinput", "input"];

let pageSheet: CSSStyleSheet | undefined;

export function sheetOf(...css: string[]): CSSStyleSheet {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css.join("\n"));
  return sheet;
}

/** The theme goes on the page and is inherited from there, so that the page's own values for it win. */
export function shadowOf(host: HTMLElement, styles: CSSStyleSheet): ShadowRoot {
  pageSheet ??= sheetOf(theme, marks, page);
  if (!document.adoptedStyleSheets.includes(pageSheet)) document.adoptedStyleSheets.push(pageSheet);
  const root = host.attachShadow({ mode: "open" });
  root.adoptedStyleSheets = [sheetOf(ISOLATED), styles];
  // To the page, typing in here would look like typing outside any field, and set off its shortcuts.
  for (const type of TYPING_EVENTS) host.addEventListener(type, keepFromPage);
  return root;
}

/** Tab and Escape go on, because a page's dialog needs them. */
function keepFromPage(event: Event): void {
  const isForPage = event instanceof KeyboardEvent && (event.key === "Tab" || event.key === "Escape");
  if (!isForPage) event.stopPropagation();
}
