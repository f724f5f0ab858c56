// What became of each patch, as plain data. A write is noted here before it is made, and marked done after it is saved.

import { same } from "../form/canonical";
import { type Fields, getAt } from "../form/paths";
import type { Receipt, Source } from "../generated/wire";
import type { Span } from "../sources/findQuote";
import { type Change, targetOf } from "./reconcile";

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
  baseKey: string;
  opened: string[];
  /** Empty for a patch that was refused, or that asked for nothing. */
  changes: Change[];
  refused: boolean;
  /** The changes as they will be once a write in progress has landed. */
  writing?: Change[];
  /** Whether the last thing done to it was Undo. */
  undone: boolean;
  draftRevision: number;
  /** The request id of a receipt that the server has yet to acknowledge. */
  unreported: string | null;
}

const ENTRIES = 64;

/** An entry that still waits for the person or for the server is never dropped. */
export function bounded(entries: Entry[]): Entry[] {
  const waiting = (entry: Entry) => entry.unreported || entry.changes.some(({ state }) => state === "pending");
  return entries.filter((entry, index) => index >= entries.length - ENTRIES || waiting(entry));
}

/** The changes of a write in progress that touch the draft. */
export function moving(entry: Entry): Change[] {
  return (entry.writing ?? []).filter(({ state }, index) => state !== entry.changes[index]?.state);
}

/** Settles an interrupted write by looking at the fields. Nothing is written again. */
export function recover(entry: Entry, fields: Fields): Entry {
  const { writing } = entry;
  if (!writing) return entry;
  const missed = moving(entry).filter((change) => !same(getAt(fields, change.path), targetOf(change)));
  const changes = writing.map((change, index) => (missed.includes(change) && entry.changes[index]) || change);
  const undone = entry.undone && changes.some(({ state }) => state === "undone");
  return { ...entry, changes, undone, writing: undefined };
}

/** A write in progress, less the slots that the form would not take. Those stay as they were. */
export function withDeclined(entry: Entry, names: ReadonlySet<string>): Entry & { writing: Change[] } {
  const writing = (entry.writing ?? []).map((change, index): Change => {
    return names.has(change.name) ? { ...(entry.changes[index] ?? change), obstacle: "declined" } : change;
  });
  const undone = entry.undone && (names.size === 0 || writing.some(({ state }) => state === "undone"));
  return { ...entry, writing, undone };
}

export function receiptOf({ changes, refused, undone, draftRevision }: Entry): Receipt {
  const names = (keep: (change: Change) => boolean) => changes.filter(keep).map(({ name }) => name);
  const appliedFields = names(({ state, obstacle }) => state === "applied" && obstacle !== "edited");
  const pendingFields = names(({ state }) => state === "pending");
  let status: Receipt["status"] = pendingFields.length > 0 ? "pending" : "rejected";
  if (appliedFields.length > 0) status = "partial";
  if (appliedFields.length === changes.length && !refused) status = "applied";
  if (undone) status = "undone";
  return { status, appliedFields, pendingFields, draftRevision };
}
