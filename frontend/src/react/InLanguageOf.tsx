// Follows the `lang` and the direction around an element of the page.

import { type ReactNode, useLayoutEffect, useState, useSyncExternalStore } from "react";
import { overrides, wordsIn } from "../core/words/languages";
import type { Words } from "../core/words/words";
import { WordsContext } from "./useWords";

function onLanguageChange(listener: () => void) {
  const changes = new MutationObserver(listener);
  changes.observe(document, { subtree: true, attributeFilter: ["lang", "dir"] });
  return () => changes.disconnect();
}

const onPage = (element?: Element) => (element?.isConnected ? element : document.documentElement);
// Not `.lang`: on a form, that may be a control of this name.
const langOf = (element?: Element) => (onPage(element).closest("[lang]") ?? onPage()).getAttribute("lang") ?? "";

export function useDirectionOf(element?: Element): string {
  return useSyncExternalStore(onLanguageChange, () => getComputedStyle(onPage(element)).direction);
}

/** Nothing until the first words have loaded. After that, the last words stay until the next have. */
export function useWordsOf(element?: Element, language?: string): Words | undefined {
  const tag = useSyncExternalStore(
    onLanguageChange,
    () => language ?? langOf(element),
    () => "en",
  );
  const [loaded, setLoaded] = useState<Words>();
  useLayoutEffect(() => {
    let latest: unknown;
    const load = async () => {
      const loading = wordsIn(tag);
      latest = loading;
      const words = loading instanceof Promise ? await loading : loading;
      if (latest === loading) setLoaded(() => words);
    };
    void load();
    const stop = overrides.subscribe(load);
    return () => {
      latest = undefined;
      stop();
    };
  }, [tag]);
  return loaded;
}

/** The top of a shadow root. It draws nothing until its words have come, so that English never flashes. */
export function InLanguageOf({ element, children }: { element?: Element; children: ReactNode }) {
  const words = useWordsOf(element);
  const direction = useDirectionOf(element);
  return (
    words && (
      <div className="codraft-root" lang={words.language} dir={direction}>
        <WordsContext.Provider value={words}>{children}</WordsContext.Provider>
      </div>
    )
  );
}
