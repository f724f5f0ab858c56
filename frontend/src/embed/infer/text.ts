// Small changes to a page's words.

import { tidy } from "../../core/hosts/page/labels";

/** At most so many characters, all of which JSON can carry. */
export function clip(text: string, characters: number): string {
  const all = [...tidy(text.replace(/[\p{Cc}\p{Cs}]/gu, " "))];
  return all.length > characters ? `${all.slice(0, characters - 1).join("")}…` : all.join("");
}

/** `dueDate` and `due_date` are "due date". */
export function spaced(name: string): string {
  return tidy(name.replace(/(?<=\p{Ll})(?=\p{Lu})|[^\p{L}\p{M}\p{N}]+/gu, " ")).toLowerCase();
}

export function inWords(key: string): string {
  const words = spaced(key.replace(/_(attributes|ids?|set)$/, ""));
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** "Date of birth" is `date_of_birth`. */
export function keyFrom(label: string): string {
  const words = label.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return words.slice(0, 12).join("_");
}

/** "Item 2 cost" and "Item #3 cost" are both "Item cost". */
export function withoutNumbers(text: string): string {
  return tidy(text.replace(/#?\d+\.?/g, " ")).replace(/^[,:] ?| (?=[,:])/g, "");
}
