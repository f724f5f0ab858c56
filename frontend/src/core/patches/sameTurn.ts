// An agent counts rows as if its earlier patches of a turn had landed. But when it sets a list whole, it gives up the
// rearrangements of that list which had not landed by then. Its later patches do not count on those.

import { same } from "../form/canonical";
import type { Operation } from "../generated/wire";
import { type Change, slotPathOf } from "./change";
import type { Entry } from "./journal";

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
