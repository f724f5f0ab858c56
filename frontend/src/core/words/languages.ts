// Which words a page gets. A page in English that overrides nothing loads none of the parts named here.

import { createStore } from "../store";
import { baseOf, ENGLISH, type Override, type Strings, type Words } from "./words";

export const overrides = createStore<Override[]>([]);

const LANGUAGES = new Map<string, () => Promise<{ default: Strings }>>([
  ["de", () => import("./languages/de.json")],
  ["es", () => import("./languages/es.json")],
  ["fr", () => import("./languages/fr.json")],
]);

/** The words for a `lang`: at once if nothing need be loaded. What cannot be loaded stays English. */
export function wordsIn(tag: string): Words | Promise<Words> {
  const load = LANGUAGES.get(baseOf(tag));
  if (!load && !overrides.get()[0]) return ENGLISH;
  return Promise.all([import("./translate"), load?.().catch(() => undefined)]).then(
    ([{ translatedWords }, builtIn]) => translatedWords(tag, builtIn?.default, overrides.get()),
    () => ENGLISH,
  );
}

/**
 * Overrides the dock's words, by their English text: in every language, or only where `lang` is `language`. Resolves
 * to every key, with its English text.
 */
export async function strings(given?: Strings, language?: string): Promise<Strings> {
  if (given) overrides.set([...overrides.get(), [{ ...given }, language]]);
  return (await import("./translate")).checkAndList(given ?? {});
}
