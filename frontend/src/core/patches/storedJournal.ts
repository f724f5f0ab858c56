// A ledger's journal in browser storage, where it lasts as long as its draft. Several tabs may hold one journal.
// Web Storage has no transactions, so each tab merges what it finds with what it has: of two copies of an entry the
// one that was changed later stands, and a tab whose entry has been written over stores it again.

import type { Base } from "../form/disclose";
import type { FormManifest } from "../generated/wire";
import { createStore, type Unsubscribe } from "../store";
import { type JsonStorage, tabStorage } from "../webStorage";
import { bounded, type Entry, storableEntry } from "./journal";

export interface JournalRecord {
  entries: Entry[];
  bases: [string, Base][];
  /** Format 1 has none of these. */
  epoch?: string;
  formId?: string;
  savedAt?: number;
  /** A fingerprint of the form as the agent knows it. */
  known?: string;
  /** Of two copies of `known`, the later stands. */
  knownAt?: number;
}

const MAX_BASES = 16;

const changedAt = (entry: Entry | undefined) => (entry ? (entry.changedAt ?? 0) : -1);

/** Ours is kept where it can be, because only it has what is never stored, such as a quote. */
function later(ours: Entry | undefined, theirs: Entry): Entry {
  if (!ours || changedAt(theirs) > changedAt(ours)) return theirs;
  if (changedAt(theirs) < changedAt(ours)) return ours;
  if (ours.writing && !theirs.writing) return theirs;
  return ours.unreported && !theirs.unreported ? { ...ours, unreported: null } : ours;
}

function merged(ours: Entry[], theirs: Entry[]): Entry[] {
  const byId = new Map(ours.map((entry) => [entry.id, entry]));
  for (const entry of theirs) byId.set(entry.id, later(byId.get(entry.id), entry));
  const all = bounded([...byId.values()].sort((a, b) => (a.receivedAt ?? 0) - (b.receivedAt ?? 0)));
  return all.length === ours.length && all.every((entry, index) => entry === ours[index]) ? ours : all;
}

/** Journals of format 1 were all kept in the tab. */
export function moveFromTab(storage: JsonStorage, key: string): void {
  const kept = storage === tabStorage ? undefined : tabStorage.get(key);
  if (!kept) return;
  if (!storage.get(key)) storage.set(key, kept);
  tabStorage.set(key, undefined);
}

export class StoredJournal {
  readonly entries = createStore<Entry[]>([]);
  bases: [string, Base][];
  known: string | undefined;
  private knownAt: number;
  private readonly unwatch: Unsubscribe | undefined;
  private closed = false;

  /** `settle` is given each entry that was stored, since its write may have been cut short. */
  constructor(
    private readonly where: { storage: JsonStorage; key: string; presentManifest(): FormManifest; epoch: string },
    settle: (entry: Entry) => Entry,
  ) {
    const stored = where.storage.get<JournalRecord>(where.key);
    this.bases = stored?.bases ?? [];
    this.known = stored?.known;
    this.knownAt = stored?.knownAt ?? 0;
    this.save((stored?.entries ?? []).map(settle));
    this.unwatch = where.storage.watch?.((key) => key === where.key && this.catchUp());
  }

  close(): void {
    this.closed = true;
    this.unwatch?.();
  }

  /** Takes in what other tabs have stored. A journal that has been deleted stays deleted. */
  catchUp(): void {
    const stored = this.where.storage.get<JournalRecord>(this.where.key);
    if (!stored || this.closed) return;
    this.bases = [...new Map([...this.bases, ...stored.bases])].slice(-MAX_BASES);
    const { known, knownAt = 0 } = stored;
    const isKnownLost = knownAt < this.knownAt;
    if (!isKnownLost) [this.known, this.knownAt] = [known, knownAt];
    const entries = merged(this.entries.get(), stored.entries);
    const isLost = (entry: Entry) => changedAt(entry) > changedAt(stored.entries.find(({ id }) => id === entry.id));
    if (isKnownLost || entries.some(isLost)) this.save(entries);
    else this.entries.set(entries);
  }

  /** A `provisional` entry gives way to any other tab's account of the same patch. */
  put(entry: Entry, provisional = false): void {
    this.catchUp();
    const entries = this.entries.get();
    const earlier = entries.find(({ id }) => id === entry.id);
    const receivedAt = earlier ? earlier.receivedAt : Math.max(Date.now(), (entries.at(-1)?.receivedAt ?? 0) + 1);
    const now = provisional ? 0 : Math.max(Date.now(), changedAt(earlier) + 1);
    this.save(merged(entries, [{ ...entry, receivedAt, changedAt: now }]));
  }

  /** For a change that the page made by itself. It gives way to whatever the person has done in another tab meanwhile. */
  amend(entry: Entry): void {
    this.save(merged(this.entries.get(), [{ ...entry, changedAt: changedAt(entry) + 1 }]));
  }

  /** The server has this receipt. A newer one, made meanwhile, stays unreported. */
  reported(id: string, requestId: string): void {
    this.catchUp();
    const entries = this.entries.get();
    const entry = entries.find((one) => one.id === id);
    if (entry?.unreported === requestId) this.save(merged(entries, [{ ...entry, unreported: null }]));
  }

  remember(baseKey: string, base: Base): void {
    this.catchUp();
    const others = this.bases.filter(([key]) => key !== baseKey);
    this.bases = [...others.slice(1 - MAX_BASES), [baseKey, base]];
    this.save(this.entries.get());
  }

  setKnown(known: string): void {
    this.catchUp();
    this.known = known;
    this.knownAt = Math.max(Date.now(), this.knownAt + 1);
    this.save(this.entries.get());
  }

  private save(entries: Entry[]): void {
    if (this.closed) return;
    const { storage, key, epoch } = this.where;
    const manifest = this.where.presentManifest();
    const { bases, known, knownAt } = this;
    const storable = entries.map((entry) => storableEntry(manifest, entry));
    const record: JournalRecord = {
      entries: storable,
      bases,
      known,
      knownAt,
      epoch,
      formId: manifest.id,
      savedAt: Date.now(),
    };
    storage.set(key, record);
    this.entries.set(entries);
  }
}
