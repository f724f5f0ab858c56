// A draft may be a copy of a stored record or proposal, opened in the form to be changed. Its extras say of which.
//
// Secret fields are never saved with a draft. After a reload, or in a second tab, they are read from the original
// again, or else saving the copy would erase them.

import type { Client, DraftHandle, Fields, FormManifest, FormRecord, Proposal, Refused } from "../../core";
import { getAt } from "../../core";
import { same } from "../../core/form/canonical";
import type { RowIds } from "../../core/form/rows";
import { secretPathsIn, withoutSecrets, withSecretsOf } from "../../core/form/secrets";
import { idsAfter } from "../../core/hosts/rowTracker";
import { initialValues } from "../forms/values";
import { formApi } from "../server/paths";
import { asTyped } from "./asTyped";

/** Names of extras. The first holds an `OpenedRecord`, and the second an id. */
export const RECORD = "record";
export const PROPOSAL = "proposalId";
/** The ids that the original's rows got in the draft. They hold only for the version that was opened. */
const ORIGINAL_ROWS = "originalRows";

export type OpenedRecord = Pick<FormRecord, "id" | "version" | "timeZone">;
export type Original = FormRecord | Proposal;

/** For each draft, the epoch for which this tab has the original's secrets. */
const completeEpochs = new WeakMap<DraftHandle, string>();

export function openedRecord(draft: DraftHandle): OpenedRecord | undefined {
  return draft.read().extras[RECORD] as OpenedRecord | undefined;
}

function openedId(draft: DraftHandle): string | undefined {
  return openedRecord(draft)?.id ?? (draft.read().extras[PROPOSAL] as string | undefined);
}

/** An accepted proposal and its record have one id, so the id alone does not say. */
export function isOpenIn(draft: DraftHandle, original: Original): boolean {
  return original.id === ("version" in original ? openedRecord(draft)?.id : draft.read().extras[PROPOSAL]);
}

function versionOf(original: Original): number | undefined {
  return "version" in original ? original.version : undefined;
}

/** A proposal holds what was typed, and a record what was read from that. */
function draftValues(manifest: FormManifest, original: Original): Fields {
  return "version" in original ? asTyped(manifest.fields, original.values) : original.values;
}

/** Replaces the draft. */
export function openCopy(draft: DraftHandle, manifest: FormManifest, original: Original): void {
  const { id } = original;
  const extras =
    "version" in original
      ? { [RECORD]: { id, version: original.version, timeZone: original.timeZone } }
      : { [PROPOSAL]: id };
  void draft.reset(draftValues(manifest, original), { extras });
  completeEpochs.set(draft, draft.read().epoch);
  draft.setExtra(ORIGINAL_ROWS, { version: versionOf(original), ids: draft.read().rows });
}

/** The values stay, as a draft of something new. */
export function detach(draft: DraftHandle): void {
  for (const name of [RECORD, PROPOSAL, ORIGINAL_ROWS]) draft.setExtra(name, undefined);
}

export function mayLackSecrets(draft: DraftHandle): boolean {
  return openedId(draft) !== undefined && completeEpochs.get(draft) !== draft.read().epoch;
}

/** Fills the secret fields that the person has not typed in. `isAllowed` is asked once the original has come. */
export async function restoreSecrets(
  client: Pick<Client, "request">,
  manifest: FormManifest,
  draft: DraftHandle,
  isAllowed: () => boolean,
): Promise<Refused | undefined> {
  const { epoch } = draft.read();
  const list = openedRecord(draft) ? "records" : "proposals";
  const stored = await client.request<Original>("GET", `${formApi(manifest.id)}/${list}/${openedId(draft)}`);
  // An original that has been removed has no secrets to lose.
  if (!stored.ok && stored.code !== "not_found") return stored;
  if (!isAllowed() || !mayLackSecrets(draft) || draft.read().epoch !== epoch) return;
  completeEpochs.set(draft, epoch);
  if (stored.ok && stored.value.id === openedId(draft)) copySecrets(manifest, stored.value, draft);
}

function copySecrets(manifest: FormManifest, original: Original, draft: DraftHandle): void {
  const current = draft.read();
  const fields = draftValues(manifest, original);
  const known = current.extras[ORIGINAL_ROWS] as { version?: number; ids: RowIds } | undefined;
  // New ids match no row of the draft, so the secrets of rows that may have moved go nowhere.
  const rows = known && known.version === versionOf(original) ? known.ids : idsAfter({ fields: {} }, [], fields);
  const bare = { ...current, fields: withoutSecrets(manifest, [], current.fields) ?? {} };
  const whole = withSecretsOf(manifest, { fields, rows }, bare).fields;
  const initial = initialValues(manifest.fields);
  for (const path of secretPathsIn(manifest, whole)) {
    const held = draft.get(path);
    if (held === undefined || same(held, getAt(initial, path))) draft.set(path, getAt(whole, path));
  }
}
