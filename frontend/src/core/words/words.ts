// The dock's words. A phrase's English text is its key, so English needs no table, and is in whichever part of the
// script shows it. `{name}` stands for a value. A phrase that depends on `{count}` is written "singular|plural".

/** One text, or one for each plural category of the language, as `Intl.PluralRules` names them. */
export type Translation = string | (Partial<Record<Intl.LDMLPluralRule, string>> & { other: string });
export type Strings = Record<string, Translation>;
/** What one call of `strings` gave. */
export type Override = [strings: Strings, language?: string];

type NamesIn<English> = English extends `${string}{${infer Name}}${infer Rest}` ? Name | NamesIn<Rest> : never;
/** The values that a phrase needs, as the rest of a call's arguments. */
type ValuesOf<English, Value> = [NamesIn<English>] extends [never]
  ? [values?: Record<string, Value>]
  : [values: Record<NamesIn<English>, Value>];

export interface Words {
  <English extends string>(english: English, ...values: ValuesOf<English, string | number>): string;
  /** The phrase in pieces, with each value as it was given, such as an element. */
  pieces<English extends string, Value>(english: English, ...values: ValuesOf<English, Value>): (string | Value)[];
  list(items: string[]): string;
  /** A text that was put together in English elsewhere, as by the server. `code` is its refusal's, if it has one. */
  relayed(text: string, code?: string): string;
  language: string;
}

/** "de" for "de-CH". */
export const baseOf = (tag: string) => tag.toLowerCase().split(/[-_]/)[0] ?? "";

/** Marks English that is kept in a table or a store and translated where it is shown, so that its key is listed. */
export const phrase = <English extends string>(english: English) => english;

/** `translate` gives a phrase's text, or nothing to leave it English. */
export function createWords(language: string, translate?: (english: string, count: number) => string | undefined) {
  function pieces(english: string, values: Record<string, unknown> = {}) {
    const [singular = "", plural = singular] = english.split("|");
    const text = translate?.(english, Number(values.count)) ?? (values.count === 1 ? singular : plural);
    // Splitting on a pattern with one group leaves the names at the odd places.
    return text.split(/\{(\w+)\}/).map((piece, at) => (at % 2 ? values[piece] : piece));
  }
  const list = (items: string[]) => new Intl.ListFormat(language, { style: "narrow" }).format(items);
  const say = (english: string, values?: Record<string, unknown>) => pieces(english, values).join("");
  return Object.assign(say, { pieces, list, language, relayed: (text: string) => text }) as Words;
}

export const ENGLISH = createWords("en");
