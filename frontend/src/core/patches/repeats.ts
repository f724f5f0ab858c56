// An agent that is told the same thing twice suggests the same thing twice. The person is asked once, by the latest
// patch, and their answer settles every repeat, so that each patch's receipt stays true.

import { addressOf, type Change } from "./change";
import type { Entry } from "./journal";

/** The same for two changes that ask for the same. Each patch gives its new rows other ids, so those are left out. */
function requestOf(change: Change): string {
  const { steps, rows } = change;
  const order = rows && [rows.from, rows.to.map((id) => rows.from.indexOf(id))];
  return JSON.stringify([addressOf(change), steps.map(({ op, path, value }) => [op, path, value]), order]);
}

const suggestionsByEntries = new WeakMap<readonly Entry[], Change[]>();

/** The suggestions that the person is shown: every pending change that no later one repeats. */
export function suggestionsIn(entries: readonly Entry[]): Change[] {
  const known = suggestionsByEntries.get(entries);
  if (known) return known;
  const pending = entries.flatMap((entry) => entry.writing ?? entry.changes).filter(({ state }) => state === "pending");
  const latest = [...new Map(pending.map((change) => [requestOf(change), change])).values()];
  suggestionsByEntries.set(entries, latest);
  return latest;
}

/** The entries with a suggestion that repeats one of these changes, which have just been settled, and so is too. */
export function withRepeatsSettled(entries: readonly Entry[], changes: readonly Change[]): Entry[] {
  const waiting = entries.filter((entry) => !entry.writing && entry.changes.some(({ state }) => state === "pending"));
  if (waiting.length === 0) return [];
  const settled = new Map(changes.filter(({ state }) => state !== "pending").map((one) => [requestOf(one), one]));
  const settle = (change: Change): Change => {
    const twin = change.state === "pending" && settled.get(requestOf(change));
    if (!twin) return change;
    return { ...change, state: twin.state === "dismissed" ? "dismissed" : "unchanged", obstacle: twin.obstacle };
  };
  return waiting.flatMap((entry) => {
    const after = entry.changes.map(settle);
    return after.some((change, index) => change !== entry.changes[index]) ? { ...entry, changes: after } : [];
  });
}
