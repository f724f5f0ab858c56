// What is wrong with an override that a site has given. One with a fault is not used.

import KEYS from "./keys.json";

export function placeholdersOf(text: string): string[] {
  return [...new Set(text.match(/\{\w+\}/g))].sort();
}

function letterPairsOf(text: string): Set<string> {
  const padded = ` ${text.toLowerCase().replaceAll("|", " ")} `;
  return new Set(Array.from(padded.slice(1), (_, at) => padded.slice(at, at + 2)));
}

/** By shared pairs of letters, which finds a mistyped key and also one of which only a part was given. */
function nearestKey(unknown: string): string {
  const wanted = letterPairsOf(unknown);
  const likeness = KEYS.map(letterPairsOf).map((pairs) => {
    const shared = [...pairs].filter((pair) => wanted.has(pair)).length;
    return shared / (pairs.size + wanted.size);
  });
  return KEYS[likeness.indexOf(Math.max(...likeness))] ?? "";
}

/** The end of a sentence that begins with the key. An override may leave a placeholder out, but not make one up. */
export function faultOf(key: string, translation: unknown): string | undefined {
  if (!KEYS.includes(key)) return `is not one of the dock's phrases. The nearest is "${nearestKey(key)}".`;
  const hasForms = typeof translation === "object" && translation !== null && "other" in translation;
  const texts: unknown[] = hasForms ? Object.values(translation) : [translation];
  if (!texts.every((text) => typeof text === "string")) return 'needs a text, or plural forms that include "other".';
  const madeUp = placeholdersOf(texts.join()).find((placeholder) => !key.includes(placeholder));
  return madeUp && `has no ${madeUp}.`;
}
