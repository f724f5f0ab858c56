// The one way that an agent's operations reach a draft: each at most once, journalled, and with its inverse.
// It knows nothing of sessions. Whoever owns it says where operations come from, and reports the receipts.

import type { Base } from "../form/disclose";
import type { Values } from "../form/rows";
import type { FormManifest, Operation, Source } from "../generated/wire";
import { asDraft, type Host } from "../hosts/draftSource";
import type { Draft, Reading } from "../hosts/host";
import { newId } from "../ids";
import { createQueue, createSignal, createStore } from "../store";
import type { JsonStorage } from "../webStorage";
import { type Change, type Obstacle, type Situation, slotNameOf, withChange, writesFor } from "./change";
import { ticksCheckbox } from "./checkboxes";
import { beingWritten, bounded, type Entry, type Origin, recover, storableEntry, withReadBack } from "./journal";
import { acceptChanges, reconcile, splitByRow, undoChanges } from "./reconcile";
import { suggestionsIn, withRepeatsSettled } from "./repeats";

export interface LedgerOptions {
  host: Host;
  manifest: FormManifest;
  storage: JsonStorage;
  /** Where the journal is kept. */
  key: string;
  /** Asked at the very moment of each write. */
  mayWrite(): boolean;
}

/** The package's first version called `storage` by this name, which programs may still pass. */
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

const MAX_BASES = 16;
const NOTHING_SEEN: Base = { slots: {}, opened: [] };

export class Ledger {
  readonly entries = createStore<Entry[]>([]);
  readonly outcomes = createSignal<Outcome>();
  private readonly enqueue = createQueue();
  private readonly options: LedgerOptions;
  private readonly draft: Draft;
  private readonly epoch: string;
  private bases: [string, Base][];
  closed = false;

  /** Flush the draft first: an interrupted write is settled against its fields here. */
  constructor(given: LedgerOptions | FirstReleaseOptions) {
    const options = "storage" in given ? given : { ...given, storage: given.shelf };
    this.options = options;
    this.draft = asDraft(options.host.draft);
    const reading = this.draft.read();
    const journal = options.storage.get<Journal>(options.key);
    this.epoch = reading.epoch;
    this.bases = journal?.bases ?? [];
    const situation = { ...reading, manifest: options.manifest, focused: [] };
    const entries = (journal?.entries ?? []).map((stored) => {
      const entry = recover(stored, reading);
      return { ...entry, changes: entry.changes.flatMap((change) => splitByRow(situation, change, entry.opened)) };
    });
    this.save(entries);
  }

  /** Nothing is written after this, to the draft or to the journal. */
  close(): void {
    this.closed = true;
  }

  /** Keeps what an agent was shown, so that its patches can be judged against that. */
  remember(baseKey: string, base: Base): void {
    const others = this.bases.filter(([key]) => key !== baseKey);
    this.bases = [...others.slice(1 - MAX_BASES), [baseKey, base]];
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
      const meanwhile = this.entries
        .get()
        .flatMap((entry) => (entry.baseKey === baseKey ? [] : entry.changes))
        .filter(({ landedAt = 0 }) => landedAt > (base.revision ?? landedAt));
      const cannotBeJudged = repeated || !known;
      const blocked = obstacle?.() ?? (cannotBeJudged ? "interrupted" : undefined);
      const writing =
        operations && reconcile(situation, { id, operations, base, earlier, meanwhile, obstacle: blocked });
      const landedAt = situation.revision + 1;
      return {
        id,
        ...(origin && { origin }),
        ...(source && { source }),
        baseKey,
        opened: base.opened,
        changes: (writing ?? []).map(asSuggestion),
        writing: (writing ?? []).map((one) => (one.state === "applied" ? { ...one, landedAt } : one)),
        refused: !writing,
        undone: false,
        draftRevision: 0,
        unreported: null,
      };
    });
  }

  /** Applies one of an entry's suggestions, those of one slot, or all of them. */
  apply(id: string, name?: string): Promise<void> {
    return this.acceptWhere(id, isPending(name));
  }

  /** The person's "Apply all": the suggestions of every entry, except those that would tick a checkbox. */
  async applyAll(): Promise<void> {
    const shown = suggestionsIn(this.entries.get());
    const chosen = (change: Change) => shown.includes(change) && !ticksCheckbox(this.options.manifest, change);
    const waiting = this.entries.get().filter(({ changes }) => changes.some(chosen));
    await Promise.all(waiting.map(({ id }) => this.acceptWhere(id, chosen)));
  }

  undo(id: string): Promise<void> {
    return this.transact("undo", newId(), (situation) => {
      const entry = this.find(id);
      if (!entry?.changes.some(({ state }) => state === "applied")) return undefined;
      return { ...entry, writing: undoChanges(situation, entry.changes), undone: true };
    });
  }

  dismiss(id: string, name?: string): Promise<void> {
    return this.enqueue(() => {
      const entry = this.find(id);
      if (!entry?.changes.some(isPending(name))) return;
      const changes = entry.changes.map((one): Change => (isPending(name)(one) ? { ...one, state: "dismissed" } : one));
      this.put({ ...entry, changes, unreported: newId() });
      this.settleRepeats(changes.filter((change) => !entry.changes.includes(change)));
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
      return { ...entry, writing: acceptChanges(situation, entry.changes, chosen), undone: false };
    });
  }

  /** Notes the planned entry in the journal, has the host write it, and settles it by what the host read back. */
  private transact(
    action: Outcome["action"],
    writeId: string,
    plan: (situation: Situation & Reading, repeated: boolean) => Entry | undefined,
  ): Promise<void> {
    const { host, manifest, mayWrite } = this.options;
    return this.enqueue(async () => {
      let started: { entry: Entry; before: Values; planned: Values } | undefined;
      const decide = (before: Reading, repeated: boolean) => {
        if (this.closed || before.epoch !== this.epoch || !mayWrite()) return [];
        const entry = plan({ ...before, manifest, focused: host.focused() }, repeated);
        if (!entry) return [];
        const changes = beingWritten(entry);
        const planned = changes.reduce(withChange, before);
        const writes = writesFor(before, planned, changes);
        const draftRevision = writes.length > 0 ? before.revision + 1 : before.revision;
        started = { entry: { ...entry, draftRevision, unreported: newId() }, before, planned };
        this.put(started.entry);
        return writes;
      };
      const written = await this.draft.write(writeId, decide);
      if (!started || this.closed) return;
      const { entry, before, planned } = started;
      const done = withReadBack(entry, before, planned, written);
      this.put(done);
      const changes = action === "patch" ? done.changes : beingWritten({ ...entry, writing: done.changes });
      if (action !== "undo") this.settleRepeats(changes);
      this.outcomes.emit({ action, changes });
    });
  }

  private settleRepeats(changes: Change[]): void {
    for (const entry of withRepeatsSettled(this.entries.get(), changes)) this.put({ ...entry, unreported: newId() });
  }

  private put(entry: Entry): void {
    const entries = this.entries.get();
    const index = entries.findIndex(({ id }) => id === entry.id);
    this.save(bounded(index < 0 ? [...entries, entry] : entries.with(index, entry)));
  }

  private save(entries: Entry[]): void {
    if (this.closed) return;
    const stored = entries.map((entry) => storableEntry(this.options.manifest, entry));
    this.options.storage.set(this.options.key, { entries: stored, bases: this.bases } satisfies Journal);
    this.entries.set(entries);
  }
}

/** How a patch's change stands in the journal until its write has landed, and afterwards if that is cut short. */
function asSuggestion({ before, after, ...change }: Change): Change {
  if (change.state === "unchanged") return change;
  return { ...change, state: "pending", obstacle: change.obstacle ?? "interrupted" };
}

function isPending(name: string | undefined) {
  const isNamed = (change: Change) => name === undefined || name === change.name || name === slotNameOf(change);
  return (change: Change) => change.state === "pending" && isNamed(change);
}
