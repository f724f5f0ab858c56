// An edit that a tab has made to a stored draft, in a form that can be replayed on whatever another tab has saved.
// A field's edit names its row by id, so it lands in that row wherever the row has gone, or nowhere.

import { getAt, setAt, type Write } from "../../form/paths";
import {
  type Address,
  addressAlong,
  mergeIds,
  type Rearrangement,
  type RowIds,
  rearrange,
  type Values,
  withValue,
} from "../../form/rows";
import { withoutSecrets } from "../../form/secrets";
import type { FormManifest } from "../../generated/wire";
import { idsAfter } from "../rowTracker";
import type { DraftRecord } from "./repository";

interface FieldEdit {
  address: Address;
  value: unknown;
  /** The ids of the lists in `value`. */
  rows?: RowIds;
  /** Adds or removes rows, and leaves the other rows as they are. `value` then gives the new ones. */
  rearrangement?: Rearrangement;
}

/** A plain write's path starts at the record: `["extras", name]`, or `[]` for all of it. */
export type Edit = FieldEdit | Write;

export function replay(record: DraftRecord, edit: Edit): DraftRecord {
  if (!("address" in edit)) return setAt(record, edit.path, edit.value);
  const { address, value, rows, rearrangement } = edit;
  if (rearrangement) return rearrange(record, address, rearrangement, value);
  const changed = withValue(record, address, value);
  return rows ? { ...changed, rows: mergeIds(record.rows, rows, address) } : changed;
}

/** The same record, if it holds no secret. */
export function storable<T extends Values>(manifest: FormManifest | undefined, record: T): T {
  const fields = manifest && withoutSecrets(manifest, [], record.fields);
  return fields && fields !== record.fields ? { ...record, fields } : record;
}

/** What must replace a record that was stored with secrets in it. Undefined for one that has none. */
export function purged(manifest: FormManifest | undefined, stored: DraftRecord | undefined): DraftRecord | undefined {
  const rest = stored && storable(manifest, stored);
  return rest === stored ? undefined : rest;
}

export function storableEdit(manifest: FormManifest | undefined, edit: Edit): Edit {
  if (!manifest) return edit;
  if ("address" in edit) return { ...edit, value: withoutSecrets(manifest, edit.address, edit.value) };
  const [part, ...path] = edit.path;
  if (part === undefined) return { ...edit, value: storable(manifest, edit.value as Values) };
  return part === "fields" ? { ...edit, value: withoutSecrets(manifest, path, edit.value) } : edit;
}

/** Whether a later edit makes an earlier one needless. */
export function replaces(later: Edit, earlier: Edit): boolean {
  const target = (edit: Edit) => JSON.stringify("address" in edit ? { address: edit.address } : edit.path);
  return !("rearrangement" in later) && !("rearrangement" in earlier) && target(later) === target(earlier);
}

/** The edit that makes a write. Where the write gives no ids for its lists, they are worked out from the old rows. */
export function editFor(values: Values, write: Write): FieldEdit {
  const address = addressAlong(values, write.path);
  // A write to a row that does not exist yet is a write to its list.
  const written = setAt(values.fields, write.path, write.value);
  const value = getAt(written, write.path.slice(0, address.length));
  const mayHoldLists = typeof value === "object" || value === undefined;
  return mayHoldLists ? { address, value, rows: write.rows ?? idsAfter(values, address, value) } : { address, value };
}
