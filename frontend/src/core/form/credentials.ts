// The same words, and the same rule, as the broker's: whole words only, so `apiKey` is a credential and `author` is not.

import {
  harmlessPairs,
  otherLanguages,
  pairs,
  wordPattern,
  words,
} from "../../../../contracts/codraft_contracts/forms/credentials.json";

const SINGLE = new Set([...words, ...pairs.map((pair) => pair.replace(" ", ""))]);

export function isPasswordInAnotherLanguage(key: string): boolean {
  const letters = key.normalize("NFD").replace(/[\u0300-\u036f]/g, "");
  const spaced = ` ${letters} `.replace(/\P{L}+|(?<=\p{Ll})(?=\p{Lu})/gu, " ").toLowerCase();
  return otherLanguages.some((part) => spaced.includes(part));
}

export function isCredential(key: string): boolean {
  if (isPasswordInAnotherLanguage(key)) return true;
  const found = (key.match(new RegExp(wordPattern, "g")) ?? []).map((word) => word.toLowerCase());
  const pairAt = (index: number) => `${found[index]} ${found[index + 1]}`;
  const harmless = (index: number) => [index - 1, index].some((start) => harmlessPairs.includes(pairAt(start)));
  return found.some((word, index) => pairs.includes(pairAt(index)) || (SINGLE.has(word) && !harmless(index)));
}
