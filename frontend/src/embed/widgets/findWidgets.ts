// Keeps a form's widgets up to date. A library often starts after this script, and a page may draw more of its form.

import { type Adapter, attempt, setWidgets, widgetsIn } from "../../core/hosts/page/widget";
import { ADAPTERS } from "./adapters";
import { type SiteField, siteFields } from "./siteFields";

/** Changes that come within this time of each other share one search. */
const SEARCH_DELAY_MS = 50;

/** The site's own fields come first, and so win over any adapter. */
const ALL: typeof ADAPTERS = [{ sign: () => siteFields.size > 0, load: () => import("./siteField") }, ...ADAPTERS];

const watched = new WeakSet<HTMLFormElement>();
const loaded = new Map<(typeof ADAPTERS)[number], Adapter>();

/** Typing changes text, and the insides of an editor. Neither is worth a search. */
function mayBringWidget(form: HTMLFormElement, { type, target, addedNodes, removedNodes }: MutationRecord): boolean {
  if (widgetsIn(form).some(({ element }) => element.contains(target))) return false;
  if (type === "attributes") return target !== document.activeElement && "form" in target;
  return [...addedNodes, ...removedNodes].some((node) => node instanceof Element);
}

function watch(form: HTMLFormElement): void {
  let isDue = false;
  const changes = new MutationObserver((records) => {
    if (isDue || !records.some((record) => mayBringWidget(form, record))) return;
    isDue = true;
    setTimeout(() => {
      isDue = false;
      if (form.isConnected) void findWidgets(form);
    }, SEARCH_DELAY_MS);
  });
  // Some date pickers only give their box a class.
  changes.observe(form, { subtree: true, childList: true, attributeFilter: ["class", "role"] });
  watched.add(form);
}

/** `Codraft.field`: registers each element that the selector matches, now or later. The function returned takes that back. */
export function field(selector: string, given: SiteField): () => void {
  const searchAll = () => {
    for (const form of document.forms) if (watched.has(form)) void findWidgets(form);
  };
  siteFields.set(selector, given);
  searchAll();
  return () => {
    if (siteFields.get(selector) === given) siteFields.delete(selector);
    searchAll();
  };
}

/**
 * Brings a form's widgets up to date, and keeps them so from then on: see `widgetsChanged`. If an adapter does not
 * load or fails, its controls are taken for native ones.
 */
export async function findWidgets(form: HTMLFormElement): Promise<void> {
  if (!watched.has(form)) watch(form);
  const needed = () =>
    ALL.filter(({ sign }) => attempt(() => (typeof sign === "string" ? form.querySelector(sign) : sign(form))));
  const missing = needed().filter((one) => !loaded.has(one));
  await Promise.allSettled(missing.map(async (one) => loaded.set(one, (await one.load()).adapter)));
  const widgets = needed().flatMap((one) => attempt(() => loaded.get(one)?.(form, () => findWidgets(form))) ?? []);
  setWidgets(form, widgets);
}
