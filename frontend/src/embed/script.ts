// `embed.js`: gives each `<form data-codraft>` AI help, for as long as it is on the page.

import type { TokenSource } from "../core/client/bearer";
import { lookup } from "../core/session/lookups";
import { scopeStorageTo } from "../core/storageScope";
import { strings } from "../core/words/languages";
import { createEmbedding } from "./embedding";
import { forgetTakenForms } from "./sentForm";
import { field, findWidgets } from "./widgets/findWidgets";

declare global {
  interface Window {
    /** A page that cannot get its token by a plain GET defines this, before the script. */
    codraftToken?: TokenSource;
    Codraft?: {
      refresh(): Promise<void>;
      describe: typeof describe;
      field: typeof field;
      lookup: typeof lookup;
      strings: typeof strings;
    };
  }
}

/** These come once a library has morphed a part of the page, which changes values with no other event. */
const REDRAW_EVENTS = ["turbo:morph", "htmx:afterSwap", "htmx:after:swap"];

/** What is derived from a form, and what is skipped and why. It takes the form or a selector, or finds the first. */
async function describe(given: HTMLFormElement | string = "form[data-codraft]") {
  const form = typeof given === "string" ? document.querySelector(given) : given;
  if (!(form instanceof HTMLFormElement)) throw new TypeError("Codraft.describe takes a form, or a selector of one.");
  const [derived] = await Promise.all([import("./derivedForm"), findWidgets(form)]);
  return derived.describe(form);
}

function watch({ src, dataset }: HTMLScriptElement): void {
  const baseUrl = new URL(".", src).href;
  scopeStorageTo(baseUrl);
  // The page may replace its function later, as at a sign-out.
  const token = window.codraftToken && (() => window.codraftToken?.());
  const { add, redrawn, refresh } = createEmbedding({ baseUrl, tokenUrl: dataset.tokenUrl, token });
  const helped = new Map<HTMLFormElement, { optionsKey: string; remove(): void }>();
  const optionsOf = (form: HTMLFormElement) => ({
    formId: form.getAttribute("data-codraft")?.trim() ?? "",
    scope: form.getAttribute("data-codraft-scope") ?? undefined,
  });

  function scan(): void {
    const forms = [...document.querySelectorAll<HTMLFormElement>("form[data-codraft]")];
    for (const [form, help] of helped) {
      // A form whose id or scope has changed is another form.
      const isSame = (one: HTMLFormElement) => help.optionsKey === JSON.stringify(optionsOf(one));
      if (forms.includes(form) && isSame(form)) continue;
      helped.delete(form);
      const successor = forms.find((one) => !helped.has(one) && isSame(one) && redrawn(form, one));
      if (successor) helped.set(successor, help);
      else help.remove();
    }
    for (const form of forms) {
      if (helped.has(form)) continue;
      const options = optionsOf(form);
      helped.set(form, { optionsKey: JSON.stringify(options), remove: add(form, options) });
    }
  }

  function onRedraw(event: Event): void {
    // htmx 4 fires its event at the element that made the request.
    const target: unknown = (event as CustomEvent).detail?.ctx?.target ?? event.target;
    for (const [form, help] of [...helped]) {
      if (!(target instanceof Node && target.contains(form)) || redrawn(form)) continue;
      // It has been morphed into another form.
      helped.delete(form);
      help.remove();
      scan();
    }
  }

  function begin(): void {
    for (const type of REDRAW_EVENTS) document.addEventListener(type, onRedraw);
    const changes = { subtree: true, childList: true, attributeFilter: ["data-codraft", "data-codraft-scope"] };
    new MutationObserver(scan).observe(document, changes);
    scan();
  }

  forgetTakenForms();
  window.Codraft = { describe, field, lookup, refresh, strings };
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", begin);
  else begin();
}

const script = document.currentScript;
if (!(script instanceof HTMLScriptElement)) console.warn('Codraft: load embed.js without type="module".');
// Routers that replace the body run its scripts again. An element with the id "Codraft" has no `refresh`.
else if (!window.Codraft?.refresh) watch(script);
