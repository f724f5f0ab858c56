// The one way that an agent's operations reach a draft: each at most once, journalled, and with its inverse.
// It knows nothing of sessions. Whoever owns it says where operations come from, and reports the receipts.

import type { Base } from "../form/disclose";
import { nameOf } from "../form/paths";
import type { FormManifest, Operation, Source } from "../generated/wire";
import { asDraft, type Host } from "../hosts/draftSource";
import type { Reading } from "../hosts/host";
import { newId } from "../ids";
import { createQueue, createSignal, createStore } from "../store";
import type { JsonStorage } from "../webStorage";
import { ticksCheckbox } from "./checkboxes";
import { bounded, type Entry, moving, type Origin, recover, withDeclined } from "./journal";
import { accept, type Change, type Obstacle, reconcile, type Situation, undo, writesFor } from "./reconcile";

export interface LedgerOptions {
  host: Host;
  manifest: FormManifest;
  storage: JsonStorage;
  /** Where the journal is kept. */
  key: string;
  /** Asked at the very moment of each write. */
  mayWrite(): boolean;
}

/** The package's first release called `storage` by this name, which programs may still pass. */
type FirstReleaseOptions = Omit<LedgerOptions, "storage"> & { shelf: JsonStorage };

export interface Incoming {
  id: string;
  origin?: Origin;
  source?: Source;
  /** Null for a patch that is not bound to this draft. */
  operations: readonly Operation[] | null;
  /** Names a base given to `remember`. With any other, all is suggested. */
  baseKey: string;
  /** Asked at the moment of the write, if everything might have to be a suggestion. */
  obstacle?(): Obstacle | undefined;
}

/** What has just happened, for marks and announcements. It is never replayed. */
export interface Outcome {
  action: "patch" | "apply" | "undo";
  changes: Change[];
}

interface Journal {
  entries: Entry[];
  bases: [string, Base][];
}

const BASES = 16;
const NOTHING_SEEN: Base = { slots: {}, opened: [] };

export class Ledger {
  readonly entries = createStore<Entry[]>([]);
  readonly outcomes = createSignal<Outcome>();
  private readonly inTurn = createQueue();
  private readonly options: LedgerOptions;
  private readonly epoch: string;
  private bases: [string, Base][];
  closed = false;

  /** Flush the draft first: an interrupted write is settled against its fields here. */
  constructor(given: LedgerOptions | FirstReleaseOptions) {
    const options = "storage" in given ? given : { ...given, storage: given.shelf };
    this.options = options;
    const { fields, epoch } = options.host.draft.read();
    const journal = options.storage.get<Journal>(options.key);
    this.epoch = epoch;
    this.bases = journal?.bases ?? [];
    this.save(journal?.entries.map((entry) => recover(entry, fields)) ?? []);
  }

  /** Nothing is written after this, to the draft or to the journal. */
  close(): void {
    this.closed = true;
  }

  remember(baseKey: string, base: Base): void {
    this.bases = [...this.bases.filter(([key]) => key !== baseKey).slice(1 - BASES), [baseKey, base]];
    this.save(this.entries.get());
  }

  knows(baseKey: string): boolean {
    return this.bases.some(([key]) => key === baseKey);
  }

  find(id: string): Entry | undefined {
    return this.entries.get().find((entry) => entry.id === id);
  }

  /** Does nothing for an id that it has seen. While writing is not allowed, the patch stays unseen. */
  receive({ id, origin, source, operations: given, baseKey, obstacle }: Incoming): Promise<void> {
    // A change's steps are stored, and a quote must not be.
    const operations = given?.map(({ source: _, ...operation }) => operation);
    return this.transact("patch", `${this.options.key}:${id}`, (situation, repeated) => {
      if (this.find(id)) return undefined;
      const known = this.bases.find(([key]) => key === baseKey)?.[1];
      const base = known ?? NOTHING_SEEN;
      const earlier = this.entries.get().flatMap((entry) => (entry.baseKey === baseKey ? entry.changes : []));
      const blocked = obstacle?.() ?? (repeated || !known ? "interrupted" : undefined);
      const writing = operations && reconcile(situation, { operations, base, earlier, obstacle: blocked });
      // Should the write be cut short, what it did not reach is left as a suggestion.
      const changes = (writing ?? []).map(({ before, after, ...change }): Change => {
        return { ...change, state: "pending", obstacle: change.obstacle ?? "interrupted" };
      });
      const from = { ...(origin && { origin }), ...(source && { source }) };
      const entry = { id, ...from, baseKey, opened: base.opened, refused: !writing, undone: false };
      return { ...entry, changes, writing: writing ?? [], draftRevision: 0, unreported: null };
    });
  }

  /** Applies an entry's suggestion for one slot, or all of them. */
  apply(id: string, name?: string): Promise<void> {
    return this.acceptWhere(id, isPending(name));
  }

  /** The person's "Apply all": the suggestions of every entry, except those that would tick a checkbox. */
  async applyAll(): Promise<void> {
    const chosen = (change: Change) => change.state === "pending" && !ticksCheckbox(this.options.manifest, change);
    const waiting = this.entries.get().filter(({ changes }) => changes.some(chosen));
    await Promise.all(waiting.map(({ id }) => this.acceptWhere(id, chosen)));
  }

  undo(id: string): Promise<void> {
    return this.transact("undo", newId(), (situation) => {
      const entry = this.find(id);
      if (!entry?.changes.some(({ state }) => state === "applied")) return undefined;
      return { ...entry, writing: entry.changes.map((change) => undo(situation, change)), undone: true };
    });
  }

  dismiss(id: string, name?: string): Promise<void> {
    return this.inTurn(() => {
      const entry = this.find(id);
      if (!entry?.changes.some(isPending(name))) return;
      const changes = entry.changes.map((one): Change => (isPending(name)(one) ? { ...one, state: "dismissed" } : one));
      this.put({ ...entry, changes, unreported: newId() });
    });
  }

  /** The server has this receipt. A newer one, made meanwhile, stays unreported. */
  reported(id: string, requestId: string): void {
    const entry = this.find(id);
    if (entry?.unreported === requestId) this.put({ ...entry, unreported: null });
  }

  private acceptWhere(id: string, chosen: (change: Change) => boolean): Promise<void> {
    return this.transact("apply", newId(), (situation) => {
      const entry = this.find(id);
      if (!entry?.changes.some(chosen)) return undefined;
      const writing = entry.changes.map((one) => (chosen(one) ? accept(situation, one, entry.opened) : one));
      return { ...entry, writing, undone: false };
    });
  }

  private transact(
    action: Outcome["action"],
    writeId: string,
    plan: (situation: Situation, repeated: boolean) => Entry | undefined,
  ): Promise<void> {
    const { host, manifest, mayWrite } = this.options;
    return this.inTurn(async () => {
      let planned: Entry | undefined;
      const decide = ({ fields, revision, epoch }: Reading, repeated: boolean) => {
        if (this.closed || epoch !== this.epoch || !mayWrite()) return [];
        const entry = plan({ manifest, fields, focused: host.focused() }, repeated);
        if (!entry) return [];
        const writes = writesFor(fields, moving(entry));
        planned = { ...entry, draftRevision: revision + Math.min(writes.length, 1), unreported: newId() };
        this.put(planned);
        return writes;
      };
      const written = await asDraft(host.draft).write(writeId, decide);
      const declined = new Set(written.filter(({ taken }) => !taken).map(({ write }) => nameOf(write.path)));
      if (!planned?.writing || this.closed) return;
      const done = withDeclined(planned, declined);
      this.put({ ...done, changes: done.writing, writing: undefined });
      this.outcomes.emit({ action, changes: action === "patch" ? done.writing : moving(done) });
    });
  }

  private put(entry: Entry): void {
    const entries = this.entries.get();
    const index = entries.findIndex(({ id }) => id === entry.id);
    this.save(bounded(index < 0 ? [...entries, entry] : entries.with(index, entry)));
  }

  private save(entries: Entry[]): void {
    if (this.closed) return;
    const stored = entries.map(({ source: _, ...entry }) => entry);
    this.options.storage.set(this.options.key, { entries: stored, bases: this.bases } satisfies Journal);
    this.entries.set(entries);
  }
}

function isPending(name: string | undefined) {
  return (change: Change) => change.state === "pending" && (name === undefined || change.name === name);
}
