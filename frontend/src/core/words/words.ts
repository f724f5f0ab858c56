// The dock's words. A phrase's English text is its key, so English needs no table, and is in whichever part of the
// script shows it. `{name}` stands for a value. A phrase that depends on `{count}` is written "singular|plural".

/** One text, or one for each plural category of the language, as `Intl.PluralRules` names them. */
export type Translation = string | (Partial<Record<Intl.LDMLPluralRule, string>> & { other: string });
export type Strings = Record<string, Translation>;

type NamesIn<English> = English extends `${string}{${infer Name}}${infer Rest}` ? Name | NamesIn<Rest> : never;
/** The values that a phrase needs, as the rest of a call's arguments. */
export type ValuesOf<English, Value> = [NamesIn<English>] extends [never]
  ? [values?: Record<string, Value>]
  : [values: Record<NamesIn<English>, Value>];

export interface Words {
  <English extends string>(english: English, ...values: ValuesOf<English, string | number>): string;
  /** The phrase in pieces, with each value as it was given, such as an element. */
  pieces<English extends string, Value>(english: English, ...values: ValuesOf<English, Value>): (string | Value)[];
  list(items: string[]): string;
  language: string;
}

/** Marks English that is kept in a table or a store, and translated where it is shown. The list of keys is made from these. */
export const phrase = <English extends string>(english: English) => english;

export function createWords(language: string, strings: Map<string, Translation> = new Map()): Words {
  function pieces<Value>(english: string, values: Record<string, Value> = {}) {
    const count = Number(values.count);
    const [singular = "", plural = singular] = "count" in values ? english.split("|") : [english];
    let text = strings.get(english) ?? (count === 1 ? singular : plural);
    if (typeof text !== "string") text = text[new Intl.PluralRules(language).select(count)] ?? text.other;
    // Splitting on a pattern with one group leaves the names at the odd places.
    return text.split(/\{(\w+)\}/).map((piece, at) => (at % 2 ? (values[piece] ?? `{${piece}}`) : piece));
  }
  const list = (items: string[]) => new Intl.ListFormat(language, { style: "narrow" }).format(items);
  const say = (english: string, values?: Record<string, unknown>) => pieces(english, values).join("");
  return Object.assign(say, { pieces, list, language }) as Words;
}

export const ENGLISH = createWords("en");
