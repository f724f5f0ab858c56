// `embed.js`: gives each `<form data-codraft="ID">` AI help, for as long as it is on the page.

import type { TokenSource } from "../core/client/bearer";
import { lookup } from "../core/session/lookups";
import { createEmbedding } from "./embedding";

declare global {
  interface Window {
    /** A page that cannot get its token by a plain GET defines this, before the script. */
    codraftToken?: TokenSource;
    Codraft?: { refresh(): Promise<void>; lookup: typeof lookup };
  }
}

function watch({ src, dataset }: HTMLScriptElement): void {
  const baseUrl = new URL(".", src).href;
  // The page may replace its function later, as at a sign-out.
  const token = window.codraftToken && (() => window.codraftToken?.());
  const { add, refresh } = createEmbedding({ baseUrl, tokenUrl: dataset.tokenUrl, token });
  const helped = new Map<HTMLFormElement, { optionsKey: string; remove(): void }>();
  const optionsOf = (form: HTMLFormElement) => ({
    formId: form.getAttribute("data-codraft")?.trim() ?? "",
    scope: form.getAttribute("data-codraft-scope") ?? undefined,
  });

  function scan(): void {
    // A form whose id or scope has changed is another form.
    for (const [form, { optionsKey, remove }] of helped) {
      if (form.isConnected && optionsKey === JSON.stringify(optionsOf(form))) continue;
      helped.delete(form);
      remove();
    }
    for (const form of document.querySelectorAll<HTMLFormElement>("form[data-codraft]")) {
      if (helped.has(form)) continue;
      const options = optionsOf(form);
      helped.set(form, { optionsKey: JSON.stringify(options), remove: add(form, options) });
    }
  }

  function begin(): void {
    const changes = { subtree: true, childList: true, attributeFilter: ["data-codraft", "data-codraft-scope"] };
    new MutationObserver(scan).observe(document, changes);
    scan();
  }

  window.Codraft = { refresh, lookup };
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", begin);
  else begin();
}

const script = document.currentScript;
if (!(script instanceof HTMLScriptElement)) console.warn('Codraft: load embed.js without type="module".');
// Routers that replace the body run its scripts again. An element with the id "Codraft" has no `refresh`.
else if (!window.Codraft?.refresh) watch(script);
