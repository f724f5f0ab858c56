// What the earlier patches of a turn mean for the next one.
//
// An agent counts rows as if its earlier patches of a turn had landed. But when it sets a list whole, it gives up the
// rearrangements of that list which had not landed by then. Its later patches do not count on those.

import { same } from "../form/canonical";
import { getAt } from "../form/paths";
import { type Values, withValue } from "../form/rows";
import type { FormManifest, Operation } from "../generated/wire";
import { accept, addressOf, type Change, slotPathOf } from "./change";
import type { Entry, Origin } from "./journal";

const keyOf = ({ id }: Entry, { name }: Change) => JSON.stringify([id, name]);

/** The changes that the next patch of a turn counts on. */
export function countedOn(turn: Entry[]): Change[] {
  const givenUp = turn.flatMap(({ givesUp }) => givesUp ?? []);
  return turn.flatMap((entry) => entry.changes.filter((change) => !givenUp.includes(keyOf(entry, change))));
}

/** An entry's `givesUp`, for a patch with these operations. */
export function givenUpBy(operations: readonly Operation[], turn: Entry[]): string[] {
  const isSetWhole = (change: Change) =>
    operations.some(({ path }) => same(path, slotPathOf(change).slice(0, path.length)));
  const isGivenUp = (change: Change) => change.rows && change.state !== "applied" && isSetWhole(change);
  return turn.flatMap((entry) => entry.changes.filter(isGivenUp).map((change) => keyOf(entry, change)));
}

/** The changes of one turn. A walkthrough's turn has several bases if its agent reads the form between two sets. */
export function changesOfTurn(entries: Entry[], baseKey: string, origin: Origin | undefined): Change[] {
  const isOfTurn = (entry: Entry) =>
    entry.baseKey === baseKey || (origin?.turnId && entry.origin?.turnId === origin.turnId);
  return entries.filter(isOfTurn).flatMap(({ changes }) => changes);
}

/** The lists without the values that a turn has written in their rows. */
export function atTurnStart(lists: Values, turn: readonly Change[]): Values {
  const applied = turn.filter(({ address, rows, state }) => address && !rows && state === "applied");
  return applied.reduceRight((values, change) => withValue(values, addressOf(change), change.before), lists);
}

/** The lists with what a turn has suggested for their rows: a value for a field, or a new row in an old one's place. */
export function withSuggested(manifest: FormManifest, lists: Values, turn: readonly Change[]): Values {
  let values = lists;
  for (const change of turn) {
    const { address, rows, state, steps } = change;
    if (!address || state !== "pending") continue;
    if (!rows) values = withValue(values, address, accept(manifest, values, change).after);
    if (!rows || rows.from.length !== rows.to.length) continue;
    for (const [position, id] of rows.from.entries()) {
      const newRow = getAt(steps[0]?.value, [position]);
      if (newRow && !rows.to.includes(id)) values = withValue(values, [...address, id], newRow);
    }
  }
  return values;
}
