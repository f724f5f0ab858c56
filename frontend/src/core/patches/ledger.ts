// The one way that an agent's operations reach a draft: each at most once, journalled, and with its inverse.
// It knows nothing of sessions. Whoever owns it says where operations come from, and reports the receipts.

import type { Base } from "../form/disclose";
import { formFingerprint } from "../form/formFingerprint";
import type { Values } from "../form/rows";
import type { FormManifest, Operation, Source } from "../generated/wire";
import { asDraft, type Host } from "../hosts/draftSource";
import type { Draft, Reading } from "../hosts/host";
import { newId } from "../ids";
import { createQueue, createSignal, type Unsubscribe, unsubscribeAll, type WritableStore } from "../store";
import type { JsonStorage } from "../webStorage";
import {
  asUnchanged,
  type Change,
  changesNothing,
  type Obstacle,
  relabelled,
  type Situation,
  slotNameOf,
  withChange,
  writesFor,
} from "./change";
import { ticksCheckbox } from "./checkboxes";
import { changesToWrite, type Entry, type Origin, recover, withReadBack, withReceiptDue } from "./journal";
import { acceptChanges, reconcile, splitByRow, undoChanges } from "./reconcile";
import { settlingRepeatsOf, suggestionsIn, withdrawingFor } from "./repeats";
import { changesOfTurn, countedOn, givenUpBy } from "./sameTurn";
import { StoredJournal } from "./storedJournal";
import { watchWhileSuggesting } from "./watchWhileSuggesting";

export interface LedgerOptions {
  host: Host;
  manifest: FormManifest;
  storage: JsonStorage;
  /** Where the journal is kept. */
  key: string;
  /** Asked at the very moment of each write. */
  mayWrite(): boolean;
}

/** Programs may still pass `storage` by its earlier name. */
type Format1Options = Omit<LedgerOptions, "storage"> & { shelf: JsonStorage };

export interface Incoming {
  id: string;
  origin?: Origin;
  source?: Source;
  /** Null for a patch that is not bound to this draft. */
  operations: readonly Operation[] | null;
  /** Names a base given to `remember`. With any other, all is suggested. */
  baseKey: string;
  /** The agent had been given a file by then. */
  afterFile?: boolean;
  /** Asked at the moment of the write, if everything might have to be a suggestion. */
  obstacle?(): Obstacle | undefined;
}

/** What has just happened, for marks and announcements. It is never replayed. */
export interface Outcome {
  action: "patch" | "apply" | "undo";
  changes: Change[];
}

const NOTHING_SEEN: Base = { slots: {}, opened: [] };

export class Ledger {
  readonly entries: WritableStore<Entry[]>;
  readonly outcomes = createSignal<Outcome>();
  private readonly enqueue = createQueue();
  private readonly options: LedgerOptions;
  private readonly draft: Draft;
  private readonly epoch: string;
  private readonly journal: StoredJournal;
  private readonly stopWatching: Unsubscribe;
  closed = false;

  /** Flush the draft first: an interrupted write is settled against its fields here. */
  constructor(given: LedgerOptions | Format1Options) {
    const options = "storage" in given ? given : { ...given, storage: given.shelf };
    this.options = options;
    this.draft = asDraft(options.host.draft);
    const reading = this.draft.read();
    this.epoch = reading.epoch;
    const situation = { ...reading, manifest: this.manifest, focused: [] };
    const where = { ...options, epoch: this.epoch, presentManifest: () => this.manifest };
    this.journal = new StoredJournal(where, (stored) => {
      const entry = recover(stored, reading);
      return { ...entry, changes: entry.changes.flatMap((change) => splitByRow(situation, change, entry.opened)) };
    });
    this.entries = this.journal.entries;
    this.stopWatching = unsubscribeAll(
      watchWhileSuggesting(this.entries, this.draft, () => void this.enqueue(() => this.settleFulfilled())),
      this.draft.emptiedBySubmit.subscribe(() => void this.enqueue(() => this.settleSubmitted())),
    );
  }

  private get manifest(): FormManifest {
    return this.draft.derivedForm?.get().manifest ?? this.options.manifest;
  }

  /** Nothing is written after this, to the draft or to the journal. */
  close(): void {
    this.closed = true;
    this.stopWatching();
    this.journal.close();
  }

  /** Keeps what an agent is being shown, so that its patches can be judged against that. */
  remember(baseKey: string, base: Base): void {
    this.assume(baseKey, base);
    this.noteKnown();
  }

  /** Keeps a base that the agent has not been shown. */
  assume(baseKey: string, base: Base): void {
    this.journal.remember(baseKey, base);
  }

  /** The agent knows the form as it stands. That matters only where it may submit. */
  noteKnown(): void {
    const { manifest } = this;
    if (manifest.submitPolicy === "agent_allowed") this.journal.setKnown(formFingerprint(manifest, this.draft.read()));
  }

  /** Whether the form stands as the agent knows it. `asLoaded` is what an agent knows that has been shown nothing. */
  isAsKnown(asLoaded: Values): boolean {
    const { manifest } = this;
    this.journal.catchUp();
    return formFingerprint(manifest, this.draft.read()) === (this.journal.known ?? formFingerprint(manifest, asLoaded));
  }

  knows(baseKey: string): boolean {
    this.journal.catchUp();
    return this.journal.bases.some(([key]) => key === baseKey);
  }

  find(id: string): Entry | undefined {
    return this.entries.get().find((entry) => entry.id === id);
  }

  /** Does nothing for an id that it has seen. While writing is not allowed, the patch stays unseen. */
  receive({ id, origin, source, operations: given, baseKey, afterFile, obstacle }: Incoming): Promise<void> {
    // A change's steps are stored, and a quote must not be.
    const operations = given?.map(({ source, ...operation }) =>
      afterFile && operation.suggest && !source ? { ...operation, unquoted: true } : operation,
    );
    const plan = (situation: Situation & Reading, repeated: boolean): Entry | undefined => {
      if (this.find(id)) return undefined;
      const known = this.journal.bases.find(([key]) => key === baseKey)?.[1];
      const base = known ?? NOTHING_SEEN;
      const turn = this.entries.get().filter((entry) => entry.baseKey === baseKey);
      const earlier = countedOn(turn);
      const thisTurn = changesOfTurn(this.entries.get(), baseKey, origin);
      const meanwhile = this.entries
        .get()
        .flatMap((entry) => (entry.baseKey === baseKey ? [] : entry.changes))
        .filter(({ landedAt = 0 }) => landedAt > (base.revision ?? landedAt));
      const cannotBeJudged = repeated || !known;
      const blocked = obstacle?.() ?? (cannotBeJudged ? "interrupted" : undefined);
      const writing =
        operations && reconcile(situation, { id, operations, base, earlier, thisTurn, meanwhile, obstacle: blocked });
      const givesUp = operations && writing ? givenUpBy(operations, turn) : [];
      const landedAt = situation.revision + 1;
      return {
        id,
        ...(origin && { origin }),
        ...(source && { source }),
        ...(givesUp.length > 0 && { givesUp }),
        baseKey,
        opened: base.opened,
        changes: (writing ?? []).map(asSuggestion),
        writing: (writing ?? []).map((one) => (one.state === "applied" ? { ...one, landedAt } : one)),
        refused: !writing,
        undone: false,
        draftRevision: 0,
        unreported: null,
      };
    };
    return this.transact("patch", `${this.options.key}:${id}`, plan, obstacle);
  }

  /** Applies one of an entry's suggestions, those of one slot, or all of them. */
  apply(id: string, name?: string): Promise<void> {
    return this.acceptWhere(id, isPending(name));
  }

  /** The person's "Apply all": the suggestions of every entry, except those that would tick a checkbox. */
  async applyAll(): Promise<void> {
    const shown = suggestionsIn(this.entries.get());
    const isChosen = (change: Change) => shown.includes(change) && !ticksCheckbox(this.manifest, change);
    const applying = this.entries.get().map(({ id, changes }) => {
      const names = changes.filter(isChosen).map(({ name }) => name);
      if (names.length === 0) return undefined;
      return this.acceptWhere(id, ({ name, state }) => state === "pending" && names.includes(name));
    });
    await Promise.all(applying);
  }

  undo(id: string): Promise<void> {
    return this.transact("undo", newId(), (situation) => {
      const entry = this.find(id);
      if (!entry?.changes.some(({ state }) => state === "applied") || entry.submitted) return undefined;
      // A field that is off the page reads as empty, and yet nobody has changed it.
      const isAway = (one: Change) => one.obstacle === "edited" && !this.draft.isOnPage(slotNameOf(one));
      const planned = undoChanges(situation, entry.changes);
      return {
        ...entry,
        writing: planned.map((one): Change => (isAway(one) ? { ...one, obstacle: "declined" } : one)),
      };
    });
  }

  dismiss(id: string, name?: string): Promise<void> {
    return this.enqueue(() => {
      this.journal.catchUp();
      const entry = this.find(id);
      if (!entry?.changes.some(isPending(name))) return;
      const changes = entry.changes.map((one): Change => (isPending(name)(one) ? { ...one, state: "dismissed" } : one));
      this.journal.put({ ...entry, changes: this.labelled(changes), unreported: newId() });
      this.settleSuggestions(settlingRepeatsOf(changes.filter((change) => !entry.changes.includes(change))));
    });
  }

  /** The server has this receipt. A newer one, made meanwhile, stays unreported. */
  reported(id: string, requestId: string): void {
    this.journal.reported(id, requestId);
  }

  private acceptWhere(id: string, chosen: (change: Change) => boolean): Promise<void> {
    return this.transact("apply", newId(), (situation) => {
      const entry = this.find(id);
      if (!entry?.changes.some(chosen)) return undefined;
      const changes = entry.changes.map((one) => (this.isFulfilled(one, situation) ? asUnchanged(one) : one));
      const writing = acceptChanges(situation, changes, chosen);
      return { ...entry, changes, writing };
    });
  }

  /** Notes the planned entry in the journal, has the host write it, and settles it by what the host read back. */
  private transact(
    action: Outcome["action"],
    writeId: string,
    plan: (situation: Situation & Reading, repeated: boolean) => Entry | undefined,
    isStopped?: () => unknown,
  ): Promise<void> {
    const { host, mayWrite } = this.options;
    return this.enqueue(async () => {
      let started: { entry: Entry; earlier?: Entry; before: Values; planned: Values; repeated: boolean } | undefined;
      const decide = (before: Reading, repeated: boolean) => {
        if (this.closed || before.epoch !== this.epoch || !mayWrite()) return [];
        this.journal.catchUp();
        const { manifest } = this;
        const entry = plan({ ...before, manifest, focused: host.focused(), halfTyped: host.halfTyped?.() }, repeated);
        if (!entry) return [];
        const changes = changesToWrite(entry);
        const planned = changes.reduce(withChange, before);
        const writes = writesFor(before, planned, changes);
        const earlier = this.find(entry.id);
        const draftRevision = writes.length > 0 ? before.revision + 1 : (earlier?.draftRevision ?? before.revision);
        started = { entry: { ...entry, draftRevision, unreported: newId() }, earlier, before, planned, repeated };
        this.journal.put(started.entry, repeated);
        return writes;
      };
      const written = await this.draft.write(writeId, decide, () => !this.closed && mayWrite() && !isStopped?.());
      if (!started || this.closed) return;
      const { entry, earlier, before, planned } = started;
      const settled = withReceiptDue(withReadBack(entry, before, planned, written), earlier);
      const done = { ...settled, changes: this.labelled(settled.changes) };
      this.journal.put(done, started.repeated);
      const changes = action === "patch" ? done.changes : changesToWrite({ ...entry, writing: done.changes });
      if (action !== "undo") this.settleSuggestions(settlingRepeatsOf(changes));
      if (action === "patch") this.settleSuggestions(withdrawingFor(done, this.entries.get()));
      this.outcomes.emit({ action, changes });
    });
  }

  private labelled(changes: Change[]): Change[] {
    if (!changes.some(({ address }) => address)) return changes;
    const values = this.draft.read();
    return changes.map((change) => relabelled(this.manifest, values, change));
  }

  /** Puts what `settle` makes of each suggestion in its place. */
  private settleSuggestions(settle: (suggestion: Change) => Change): void {
    for (const entry of this.entries.get().filter(({ writing }) => !writing)) {
      const changes = entry.changes.map((change) => (change.state === "pending" ? settle(change) : change));
      if (changes.every((change, index) => change === entry.changes[index])) continue;
      this.journal.amend(withReceiptDue({ ...entry, changes: this.labelled(changes) }, entry));
    }
  }

  private isFulfilled(change: Change, values: Values): boolean {
    return change.state === "pending" && changesNothing(this.manifest, values, change);
  }

  /** Settles the suggestions whose values the form has come to hold, as when the person has typed one. */
  private settleFulfilled(): void {
    if (this.closed || !this.options.mayWrite()) return;
    const reading = this.draft.read();
    const isFulfilled = (change: Change) => this.isFulfilled(change, reading);
    if (reading.epoch !== this.epoch || !suggestionsIn(this.entries.get()).some(isFulfilled)) return;
    this.journal.catchUp();
    this.settleSuggestions((change) => (isFulfilled(change) ? asUnchanged(change) : change));
  }

  /** The form begins again, so no earlier change may be applied to it or undone in it. */
  private settleSubmitted(): void {
    this.journal.catchUp();
    this.settleSuggestions((change) => ({ ...change, state: "dismissed", lapsed: "submitted" }));
    for (const entry of this.entries.get()) if (!entry.submitted) this.journal.put({ ...entry, submitted: true });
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
