// The journal's entries: what became of each patch, as plain data.
// A write is noted in its entry before it is made, and marked done after it is saved.

import { same } from "../form/canonical";
import { nameOf, writeAll } from "../form/paths";
import { type Values, valueAt } from "../form/rows";
import { withoutSecrets } from "../form/secrets";
import { sameFilling } from "../form/values";
import type { FormManifest, Receipt, Source } from "../generated/wire";
import type { Written } from "../hosts/host";
import { newId } from "../ids";
import type { Span } from "../sources/findQuote";
import { addressOf, type Change, hasLanded, slotNameOf } from "./change";

/** Where a change came from, when that is the Form Bridge and not one of a session's patches. */
export interface Origin {
  attachment: string;
  requestId: string;
  generation: number;
  turnId: string | null;
  /** Where the quote of its source stands in the person's messages. */
  sourceSpan?: Span;
}

export interface Entry {
  id: string;
  origin?: Origin;
  /** The source of a bridge's set. It quotes the person, so it is held in memory and never stored. */
  source?: Source;
  /** Names the snapshot that the patch was made for. */
  baseKey: string;
  /** The `opt_in` fields inside lists that were ticked in that snapshot. */
  opened: string[];
  /** Empty for a patch that was refused, or that asked for nothing. */
  changes: Change[];
  /** Names the earlier rearrangements that this patch has given up. See `sameTurn.ts`. */
  givesUp?: string[];
  refused: boolean;
  /** The changes as they will be once a write in progress has landed, in the same order. */
  writing?: Change[];
  /** Whether the last write that changed the form was an Undo. */
  undone: boolean;
  /** Its values have left the form with a submit, so there is nothing to undo. */
  submitted?: boolean;
  draftRevision: number;
  /** The request id of a receipt that the server has yet to acknowledge. */
  unreported: string | null;
  /** By the browser's clock, for tabs that share the journal. Missing in an entry of format 1. */
  receivedAt?: number;
  changedAt?: number;
}

const MAX_ENTRIES = 64;

/** Whether an entry still waits for the person or for the server. */
export function isWaiting({ unreported, changes }: Entry): boolean {
  return Boolean(unreported) || changes.some(({ state }) => state === "pending");
}

/** Drops the oldest entries, but none that still waits. */
export function bounded(entries: Entry[]): Entry[] {
  return entries.filter((entry, index) => index >= entries.length - MAX_ENTRIES || isWaiting(entry));
}

/** What may be written to browser storage. The rows in a change's inverse may hold secrets. */
export function storableEntry(manifest: FormManifest, { source: _, ...entry }: Entry): Entry {
  const storable = (change: Change): Change => ({
    ...change,
    before: withoutSecrets(manifest, change.path, change.before),
    after: withoutSecrets(manifest, change.path, change.after),
  });
  return { ...entry, changes: entry.changes.map(storable), writing: entry.writing?.map(storable) };
}

/** The changes that a write in progress applies or takes back. */
export function changesToWrite(entry: Entry): Change[] {
  return (entry.writing ?? []).filter(({ state }, index) => state !== entry.changes[index]?.state);
}

/** Ends a write in progress. `settle` gives the outcome of each change that was being written. */
function finish(entry: Entry, settle: (planned: Change, earlier: Change) => Change): Entry {
  if (!entry.writing) return entry;
  const changes = entry.writing.map((planned, index) => {
    const earlier = entry.changes[index] ?? planned;
    return planned.state === earlier.state ? planned : settle(planned, earlier);
  });
  const written = changesToWrite({ ...entry, writing: changes });
  const isUndone = ({ state }: Change) => state === "undone";
  // The first version set `undone` before the write, so the flag alone does not prove that anything was restored.
  const undone = written.length > 0 ? written.some(isUndone) : entry.undone && changes.some(isUndone);
  return { ...entry, changes, undone, writing: undefined };
}

/** Settles a write that a reload cut short, by looking at the fields. Nothing is written again. */
export function recover(entry: Entry, values: Values): Entry {
  return finish(entry, (planned, earlier) => (hasLanded(values, planned) ? planned : earlier));
}

/**
 * Settles a write by what the host read back, so that the receipt and Undo are about what the form really holds.
 * `before` and `planned` are the values from before the write, and those that it was meant to leave.
 */
export function withReadBack(entry: Entry, before: Values, planned: Values, written: Written[]): Entry {
  const slots = entry.changes.map(slotNameOf);
  const readBack = written
    .filter(({ write }) => slots.includes(nameOf(write.path)))
    .map(({ write, held }) => ({ path: write.path, value: held }));
  const after = { ...planned, fields: writeAll(planned.fields, readBack) };
  const refusedSlots = written.filter(({ taken }) => !taken).map(({ write }) => nameOf(write.path));
  // Another field's value may have made the page empty one that needed no change.
  const wasEmptied = (change: Change) =>
    change.state === "unchanged" &&
    !change.obstacle &&
    !sameFilling(valueAt(before, addressOf(change)), valueAt(after, addressOf(change)));
  const settled = finish(entry, (change, earlier) => {
    const [old, wanted, held] = [before, planned, after].map((values) => valueAt(values, addressOf(change)));
    // A host takes or refuses a whole list, but the page may have ignored one field of it.
    const wasIgnored = change.address && same(held, old) && !sameFilling(wanted, old);
    if (wasIgnored || refusedSlots.includes(slotNameOf(change))) return { ...earlier, obstacle: "declined" };
    return change.state === "applied" ? { ...change, after: held } : change;
  });
  if (settled.undone) return settled;
  const changes = settled.changes.map(
    (one): Change => (wasEmptied(one) ? { ...one, state: "pending", obstacle: "declined" } : one),
  );
  return { ...settled, changes };
}

/**
 * A receipt names slots. A list may be both applied and pending, for different rows. A value that was there already
 * counts as applied, but in a withheld field as pending, like any wrong guess. An `undone` receipt lists as applied the
 * fields that still hold the agent's value.
 */
export function receiptOf({ changes, refused, undone, draftRevision }: Entry): Receipt {
  const applied = changes.filter(({ state, obstacle }) => {
    if (state === "unchanged") return !obstacle;
    return state === "applied" && !(undone && obstacle === "edited");
  });
  const pending = changes.filter(({ state, obstacle }) => state === "pending" || (state === "unchanged" && obstacle));
  let status: Receipt["status"] = pending.length > 0 ? "pending" : "rejected";
  if (applied.length > 0) status = "partial";
  if (applied.length === changes.length && !refused) status = "applied";
  if (undone) status = "undone";
  const slotNames = (some: Change[]) => [...new Set(some.map(slotNameOf))];
  return { status, appliedFields: slotNames(applied), pendingFields: slotNames(pending), draftRevision };
}

/** An entry that has changed is reported again only if its receipt has changed too. */
export function withReceiptDue(entry: Entry, earlier: Entry | undefined): Entry {
  const isSameReceipt = earlier && same(receiptOf(entry), receiptOf(earlier));
  return { ...entry, unreported: isSameReceipt ? earlier.unreported : newId() };
}
