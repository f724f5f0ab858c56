// What a value has filled in, whoever holds it.

import { getAt, isObject, type Path } from "./paths";

/** Stands in a row for a part that the host has but does not read, such as a password. It names the row's position. */
export interface Unread {
  unreadIn: string;
}

export function isUnread(value: unknown): value is Unread {
  return isObject(value) && typeof value.unreadIn === "string";
}

export function asList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** The path of each text, number and tick in a value. */
export function filledPaths(value: unknown): Path[] {
  if (isUnread(value) || value === undefined || value === null || value === "" || value === false) return [];
  if (typeof value !== "object") return [[]];
  const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  return entries.flatMap(([key, inner]) => filledPaths(inner).map((path) => [key, ...path]));
}

export function isBlank(value: unknown): boolean {
  return filledPaths(value).length === 0;
}

/** Like `isBlank`, but a "no" is an answer. */
export function isCleared(value: unknown): boolean {
  return value !== false && isBlank(value);
}

/** The paths that are filled in `before`, and hold something else in `after`. */
export function lostPaths(before: unknown, after: unknown): Path[] {
  return filledPaths(before).filter((path) => getAt(before, path) !== getAt(after, path));
}

/** Like `same`, but all blanks are alike. */
export function sameFilling(one: unknown, other: unknown): boolean {
  return lostPaths(one, other).length === 0 && lostPaths(other, one).length === 0;
}
