// Keeps rows' ids for a host that sees only values, by comparing each reading with the one before.
// When in doubt a row gets a new id. A change for the old id is then not written, which is safer than a wrong row.

import { fingerprint, same } from "../form/canonical";
import { type Fields, getAt, isObject, nameOf, setAt, type Write } from "../form/paths";
import { type Address, idsOf, mergeIds, pairRows, type RowIds, rowIdOf, type Values, valueAt } from "../form/rows";
import { asList, lostPaths, sameFilling } from "../form/values";
import type { Identity } from "../generated/wire";
import { identityKey, newId } from "../ids";
import { tabStorage } from "../webStorage";

/** A row is the same row if it holds the same, or if it has not moved and only one of its fields was overwritten. */
function originsOf(before: unknown[], after: unknown[]): Map<number, number> {
  const sameLength = before.length === after.length;
  const unchanged = [...after.keys()].filter((position) => sameLength && same(before[position], after[position]));
  const score = (from: number, to: number) => {
    if (before[from] === after[to]) return 3;
    if (sameFilling(before[from], after[to])) return 2;
    const overwritten = new Set(lostPaths(before[from], after[to]).map(([key]) => key));
    return Number(sameLength && from === to && overwritten.size <= 1);
  };
  const known = unchanged.map((position): [number, number] => [position, position]);
  return pairRows({ before: before.length, after: after.length }, known, score);
}

/** The ids once `address` holds `value`. The same object as `before.rows`, if no list has changed. */
export function idsAfter(before: Values, address: Address, value: unknown, rows = before.rows ?? {}): RowIds {
  const old = valueAt(before, address);
  if (same(old, value)) return rows;
  let steps: [step: string | number, inner: unknown][];
  if (Array.isArray(old) || Array.isArray(value)) {
    const oldIds = idsOf(before, address);
    const origins = originsOf(asList(old), asList(value));
    const ids = Array.from(asList(value), (_, to) => oldIds[origins.get(to) ?? -1] ?? rowIdOf(newId()));
    rows = { ...rows, [nameOf(address)]: ids };
    steps = ids.map((id, position) => [id, getAt(value, [position])]);
  } else {
    const keys = Object.keys({ ...(isObject(old) && old), ...(isObject(value) && value) });
    steps = keys.map((key) => [key, getAt(value, [key])]);
  }
  for (const [step, inner] of steps) rows = idsAfter(before, [...address, step], inner, rows);
  return rows;
}

function fingerprintsOfLists(value: unknown): string[] {
  if (isObject(value)) return Object.values(value).flatMap(fingerprintsOfLists).sort();
  return asList(value).length > 0 ? [fingerprint(value)] : [];
}

interface Stored {
  /** The ids belong to lists with these fingerprints, and to no others. */
  lists: string[];
  rows: RowIds;
}

export class RowTracker {
  private readonly key: string;
  private last: Required<Values> = { fields: {}, rows: {} };
  private stored: RowIds | undefined;
  /** What the tab knew before it was reloaded, until the same lists are seen again. */
  private beforeReload: Stored | undefined;

  constructor(identity: Identity) {
    this.key = `codraft:rows:${identityKey(identity)}`;
    this.stored = this.last.rows;
    this.beforeReload = tabStorage.get<Stored>(this.key);
  }

  /** The ids of the rows in a new reading. The same object while no list changes. */
  follow(fields: Fields): RowIds {
    let rows = idsAfter(this.last, [], fields);
    if (rows !== this.stored) {
      const lists = fingerprintsOfLists(fields);
      if (this.beforeReload && same(lists, this.beforeReload.lists)) {
        rows = this.beforeReload.rows;
        this.beforeReload = undefined;
      }
      tabStorage.set(this.key, { lists, rows } satisfies Stored);
      this.stored = rows;
    }
    this.last = { fields, rows };
    return rows;
  }

  /** The form has taken a write, which says what ids its rows have. */
  noteWritten({ path, rows }: Write, held: unknown): void {
    if (rows) this.last = { fields: setAt(this.last.fields, path, held), rows: mergeIds(this.last.rows, rows, path) };
  }
}
