// The lazy part of the words: a language's table with a site's overrides on top.

import KEYS from "./keys.json";
import { faultOf } from "./overrideFaults";
import { relay } from "./relayed";
import { baseOf, createWords, type Override, type Strings, type Translation, type Words } from "./words";

function isFor(tag: string, language: string): boolean {
  return `${tag}-`.toLowerCase().replaceAll("_", "-").startsWith(`${language}-`.toLowerCase());
}

/** `Intl` throws on a malformed tag, which a page's `lang` may well be. */
function wellFormed(tag: string): string | undefined {
  try {
    return Intl.getCanonicalLocales(tag.replaceAll("_", "-"))[0];
  } catch {
    return undefined;
  }
}

export function translatedWords(tag: string, builtIn: Strings | undefined, overrides: Override[]): Words {
  const applying = overrides.filter(([, language]) => !language || isFor(tag, language));
  const given = applying.flatMap(([strings]) => Object.entries(strings)).filter(([key, text]) => !faultOf(key, text));
  const table = new Map<string, Translation>([...Object.entries(builtIn ?? {}), ...given]);
  // A site has added a language once it has given most of the words.
  const isAdded = table.size > KEYS.length / 2;
  let language = "en";
  if (builtIn) language = baseOf(tag);
  else if (isAdded) language = wellFormed(tag) ?? "en";

  const plurals = new Intl.PluralRules(wellFormed(tag) ?? "en");
  const words = createWords(language, (english, count) => {
    const text = table.get(english);
    return typeof text === "object" ? (text[plurals.select(count)] ?? text.other) : text;
  });
  words.relayed = (text, code) => relay(words, table, text, code);
  return words;
}

/** Warns of each override that is not used, and returns every key with its English text. */
export function checkAndList(given: Strings): Strings {
  for (const [key, text] of Object.entries(given)) {
    const fault = faultOf(key, text);
    if (fault) console.warn(`Codraft.strings: "${key}" ${fault}`);
  }
  const englishOf = (key: string): Translation => {
    const [one = "", other] = key.split("|");
    return other ? { one, other } : one;
  };
  return Object.fromEntries(KEYS.map((key) => [key, englishOf(key)]));
}
