// An agent that is told the same thing twice suggests the same thing twice. The person is asked once, by the latest
// patch, and their answer settles every repeat, so that each patch's receipt stays true.
//
// A waiting rearrangement is not in the form, so the agent's next one may cover it without repeating it exactly:
// [Ann, Dora], and then [Ann, Dora, Eve]. Both together would add Dora twice, so the later one replaces the earlier.

import { same } from "../form/canonical";
import type { Rearrangement } from "../form/rows";
import { addressOf, type Change, isInRowAddedBy } from "./change";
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

/** Settles a suggestion if it repeats one of these changes, which have just been settled. */
export function settlingRepeatsOf(changes: readonly Change[]): (suggestion: Change) => Change {
  const settled = new Map(changes.filter(({ state }) => state !== "pending").map((one) => [requestOf(one), one]));
  return (suggestion) => {
    const twin = settled.get(requestOf(suggestion));
    if (!twin) return suggestion;
    return { ...suggestion, state: twin.state === "dismissed" ? "dismissed" : "unchanged", obstacle: twin.obstacle };
  };
}

const removedBy = ({ from, to }: Rearrangement) => from.filter((id) => !to.includes(id));

/** Whether a later rearrangement gives the whole list, or puts as many new rows in the place of the same old ones. */
function covers(later: Change, earlier: Change): boolean {
  if (!later.rows || !earlier.rows || !same(later.address, earlier.address)) return false;
  if (requestOf(later) === requestOf(earlier)) return false;
  const removed = removedBy(earlier.rows);
  const replacesSameRows = same(removedBy(later.rows), removed) && later.rows.to.length === earlier.rows.to.length;
  return later.isWholeList || (removed.length > 0 && replacesSameRows);
}

/** Withdraws a suggestion if a patch that has just come covers it, or covers the one that would add its row. */
export function withdrawingFor(patch: Entry, entries: readonly Entry[]): (suggestion: Change) => Change {
  const earlier = entries.flatMap(({ id, changes }) => (id === patch.id ? [] : changes));
  const covered = earlier.filter((one) => one.state === "pending" && patch.changes.some((later) => covers(later, one)));
  return (suggestion) => {
    const isReplaced = covered.some((one) => one === suggestion || isInRowAddedBy(suggestion, one));
    return isReplaced ? { ...suggestion, state: "dismissed", lapsed: "replaced" } : suggestion;
  };
}
