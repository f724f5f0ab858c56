// How typed text finds a registry entry. However many aliases an entry has, it is found once.

import type { Entry } from "../../core";

function normalize(typed: string): string {
  return typed
    .trim()
    .replace(/^\/\s*/, "")
    .toLowerCase();
}

/** An alias is a slash command, and `wb-morning` may be typed without its prefix, as `morning`. */
function spellings(entry: Entry): string[] {
  const aliases = entry.aliases.map(normalize);
  return [...aliases, ...aliases.map((alias) => alias.replace(/^wb-/, ""))];
}

/** The entry's own name for any of its spellings. Other text, or an alias of two entries, is left for the server. */
export function canonicalName(typed: string, entries: readonly Entry[]): string {
  const wanted = normalize(typed);
  const named = entries.filter((entry) => normalize(entry.name) === wanted);
  const [only, ...others] = named.length > 0 ? named : entries.filter((entry) => spellings(entry).includes(wanted));
  return only && others.length === 0 ? only.name : typed;
}

/** Best first: an exact spelling, the start of one, a part of one, then words of the description. */
export function matches(typed: string, entries: readonly Entry[]): Entry[] {
  const wanted = normalize(typed);
  const names = (entry: Entry) => [normalize(entry.name), ...spellings(entry)];
  const text = (entry: Entry) => [...names(entry), entry.description.toLowerCase()].join(" ");
  const ranks = [
    (entry: Entry) => names(entry).includes(wanted),
    (entry: Entry) => names(entry).some((name) => name.startsWith(wanted)),
    (entry: Entry) => names(entry).some((name) => name.includes(wanted)),
    (entry: Entry) => wanted.split(/\s+/).every((word) => text(entry).includes(word)),
  ];
  return [...new Set(ranks.flatMap((fits) => entries.filter(fits)))];
}
