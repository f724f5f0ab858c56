// Each row of a list has an id, which stays with it while rows are added, removed and reordered.
// Ids are kept beside the fields, never in them, so none can reach an agent or a submit.
//
// A path names a row by its position, and an address names it by its id. If Bob's row has the id 7301, the address
// ["people", 7301, "name"] is Bob's name wherever his row stands, and is nothing once the row has been removed.

import { same } from "./canonical";
import { type Fields, getAt, nameOf, type Path, setAt } from "./paths";
import { asList } from "./values";

export type Address = Path;

/** The ids of each list's rows, under the name of the list's address. A list with no entry has the ids 0, 1, 2… */
export type RowIds = Record<string, number[]>;

export interface Values {
  /** Never changed in place. */
  fields: Fields;
  rows?: RowIds;
}

/** A list's ids before and after rows are added, removed or reordered. */
export interface Rearrangement {
  from: number[];
  to: number[];
}

/** From random or hashed hex digits. */
export function rowIdOf(hex: string): number {
  return Number.parseInt(hex.slice(0, 12), 16);
}

/** There may be more ids than rows: a page's form does not report blank rows at the end of a list. */
function knownIds({ rows }: Values, address: Address, list: unknown[]): number[] {
  const ids = asList(getAt(rows, [nameOf(address)])) as number[];
  return ids.length >= list.length ? ids : [...list.keys()];
}

/** The address of a path, as far as its rows exist. */
export function addressAlong(values: Values, path: Path): Address {
  const address: (string | number)[] = [];
  for (const step of path) {
    const next = typeof step === "number" ? idsOf(values, address)[step] : step;
    if (next === undefined) break;
    address.push(next);
  }
  return address;
}

/** Where an address is now. Undefined if its row has been removed. */
export function locate(values: Values, address: Address): Path | undefined {
  const path = [...address];
  for (const [depth, step] of address.entries()) {
    if (typeof step === "string") continue;
    const list = asList(getAt(values.fields, path.slice(0, depth)));
    const position = knownIds(values, address.slice(0, depth), list).indexOf(step);
    if (position < 0) return undefined;
    path[depth] = position;
  }
  return path;
}

export function valueAt(values: Values, address: Address): unknown {
  const path = locate(values, address);
  return path && getAt(values.fields, path);
}

export function idsOf(values: Values, address: Address): number[] {
  const list = asList(valueAt(values, address));
  return knownIds(values, address, list).slice(0, list.length);
}

/** Changes nothing if the address's row has been removed. */
export function withValue<T extends Values>(values: T, address: Address, value: unknown): T {
  const path = locate(values, address);
  return path ? { ...values, fields: setAt(values.fields, path, value) } : values;
}

/** `ours`, with the ids of the lists at or inside one address taken from `theirs`. */
export function mergeIds(ours: RowIds | undefined, theirs: RowIds, address: Address): RowIds {
  const isInside = (name: string) => `${name}.`.startsWith(`${nameOf(address)}.`);
  return Object.fromEntries([
    ...Object.entries(ours ?? {}).filter(([name]) => !isInside(name)),
    ...Object.entries(theirs).filter(([name]) => isInside(name)),
  ]);
}

/** Whether the rows that two lists share stand in the same order. */
export function sameOrder(one: number[], other: number[]): boolean {
  return same(
    one.filter((id) => other.includes(id)),
    other.filter((id) => one.includes(id)),
  );
}

/**
 * Carries a rearrangement out on a list that may have changed since it was planned. Rows that were added meanwhile
 * stay, and rows that were removed meanwhile stay away. `planned` gives the new rows' values, in the order of `to`.
 */
export function rearrange<T extends Values>(values: T, address: Address, plan: Rearrangement, planned: unknown): T {
  const { from, to } = plan;
  const present = idsOf(values, address);
  let ids = present.filter((id) => to.includes(id) || !from.includes(id));
  if (!sameOrder(from, to)) {
    const inNewOrder = to.filter((id) => ids.includes(id));
    ids = ids.map((id) => (to.includes(id) ? (inNewOrder.shift() ?? id) : id));
  }
  for (const [position, id] of to.entries()) {
    if (from.includes(id) || ids.includes(id)) continue;
    const next = to.slice(position).find((later) => ids.includes(later));
    ids.splice(next === undefined ? ids.length : ids.indexOf(next), 0, id);
  }
  const rowOf = (id: number) =>
    present.includes(id) ? valueAt(values, [...address, id]) : asList(planned)[to.indexOf(id)];
  // With no rows, `planned` says whether the list is empty, null or missing.
  const list = ids.length === 0 && to.length === 0 ? planned : ids.map(rowOf);
  return { ...withValue(values, address, list), rows: { ...values.rows, [nameOf(address)]: ids } };
}

/**
 * Finds the old row that each new row continues, as a map from new positions to old ones. Pairs in `known` stand.
 * Of the others the likeliest are made first, a tie goes to a row that has not moved, and a score of 0 is no pair.
 */
export function pairRows(
  counts: { before: number; after: number },
  known: [to: number, from: number][],
  score: (from: number, to: number) => number,
): Map<number, number> {
  const origins = new Map(known);
  const taken = new Set(origins.values());
  const candidates: { from: number; to: number; likeness: number }[] = [];
  for (let to = 0; to < counts.after; to++) {
    for (let from = 0; from < counts.before; from++) {
      const likeness = origins.has(to) || taken.has(from) ? 0 : score(from, to);
      if (likeness > 0) candidates.push({ from, to, likeness: likeness * 2 + Number(from === to) });
    }
  }
  for (const { from, to } of candidates.sort((a, b) => b.likeness - a.likeness)) {
    if (origins.has(to) || taken.has(from)) continue;
    origins.set(to, from);
    taken.add(from);
  }
  return origins;
}
