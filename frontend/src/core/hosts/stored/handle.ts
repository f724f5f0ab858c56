// The host of a draft that Codraft stores itself, as one tab holds it: the stored record, with this tab's unsaved
// edits on top.
//
// An edit shows at once and is saved shortly after. A save replays those edits on whatever is stored by then, so two
// tabs lose none of each other's fields. While storage fails the edits stay queued, and the form goes on working.
// The values of `never` fields and passwords stay in this tab's memory.

import { type Fields, getAt, nameOf, type Path, type PathLike, setAt, toPath, type Write } from "../../form/paths";
import { addressAlong, idsOf, type Rearrangement, rowIdOf } from "../../form/rows";
import { secretPathsIn, withSecretsOf } from "../../form/secrets";
import { isBlank } from "../../form/values";
import type { FormManifest, Identity } from "../../generated/wire";
import { identityKey, newId } from "../../ids";
import { createQueue, createStore, type Unsubscribe } from "../../store";
import { browserStorage, type JsonStorage } from "../../webStorage";
import { type Decide, Draft, type Written } from "../host";
import { idsAfter } from "../rowTracker";
import { type Edit, editFor, purged, replaces, replay, storable, storableEdit } from "./edits";
import type { Content, DraftRecord, Repository } from "./repository";

/** `unsaved`: storage is full or denied, and the draft lives in this tab's memory only. */
export type DraftStatus = "loading" | "saved" | "unsaved";

export interface ResetOptions {
  /** Reset only if nothing, in any tab, has changed the draft since this revision. */
  ifRevision?: number;
  extras?: Fields;
  /** The fields begin again, but it is the same draft to its AI help, which goes on. */
  keepsHelp?: boolean;
}

const SAVE_DELAY_MS = 200;
const MAX_LANDED_IDS = 64;

export class DraftHandle extends Draft {
  readonly status = createStore<DraftStatus>("loading");
  override readonly journalStorage = browserStorage;
  private readonly key: string;
  private readonly watchers = new Map<string, Set<() => void>>();
  private readonly enqueue = createQueue();
  private record: DraftRecord;
  /** The copy that Preview edits. */
  private fork: DraftRecord | null = null;
  /** Says which fields are secret. */
  private manifest: FormManifest | undefined;
  private storedRevision = 0;
  private unsaved: Edit[] = [];
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    readonly identity: Identity,
    private readonly initial: Fields,
    private readonly repository: Repository,
    private readonly storage: JsonStorage,
  ) {
    super();
    this.key = `codraft:draft:${identityKey(identity)}`;
    this.unsaved = storage.get<Edit[]>(this.key) ?? [];
    const blank: DraftRecord = { fields: initial, rows: {}, extras: {}, epoch: "", landed: [], revision: 0 };
    this.record = this.unsaved.reduce(replay, blank);
    repository.watch(this.key, () => this.flush());
    void this.flush();
  }

  /** The same object until something changes. In Preview it is the fork. */
  read = (): DraftRecord => this.fork ?? this.record;

  /** Like `subscribe`, but not told of edits to other top-level fields, so that a keystroke renders one control. */
  watch(path: PathLike, listener: () => void): Unsubscribe {
    const key = String(toPath(path)[0]);
    const listeners = this.watchers.get(key) ?? new Set();
    this.watchers.set(key, listeners.add(listener));
    return () => void listeners.delete(listener);
  }

  get(path: PathLike): unknown {
    return getAt(this.read().fields, toPath(path));
  }

  /** The person's own edit. In a list that is set whole, each row that can be recognised keeps its id. */
  set(path: PathLike, value: unknown): void {
    this.edit(path, editFor(this.read(), { path: toPath(path), value }));
  }

  /** An id for each row of a list. It stays with the row through edits, reloads and other tabs, so it suits a `key`. */
  rowIds(list: PathLike): number[] {
    const address = addressAlong(this.read(), toPath(list));
    return address.length === toPath(list).length ? idsOf(this.read(), address) : [];
  }

  addRow(list: PathLike, value: unknown): void {
    this.rearrange(list, { from: [], to: [rowIdOf(newId())] }, [value]);
  }

  removeRow(list: PathLike, position: number): void {
    this.rearrange(list, { from: this.rowIds(list).slice(position, position + 1), to: [] }, []);
  }

  /** Keeps something beside the fields. It is saved and reset with them, never leaves the page, and no patch reaches it. */
  setExtra(name: string, value: unknown): void {
    this.change([{ path: ["extras", name], value }]);
    this.announce("change");
  }

  clear(options?: ResetOptions): Promise<boolean> {
    return this.reset(this.initial, options);
  }

  /** Begins another draft, which ends its AI help. Without `ifRevision` that has happened by the time this returns. */
  async reset(fields: Fields, { ifRevision, extras = {}, keepsHelp }: ResetOptions = {}): Promise<boolean> {
    let accepted = false;
    const replace = () => {
      if (ifRevision !== undefined && ifRevision !== this.read().revision) return;
      accepted = true;
      // A reset in Preview must not look like the end of the real draft.
      const isSameDraft = this.fork !== null || keepsHelp;
      const epoch = isSameDraft ? this.read().epoch : newId();
      const rows = idsAfter({ fields: {} }, [], fields);
      this.change([{ path: [], value: { fields, rows, extras, epoch, landed: [] } satisfies Content }]);
      if (keepsHelp && !this.fork) this.emptiedBySubmit.emit();
      this.announce(isSameDraft ? "change" : "reset");
    };
    // A revision can be checked against other tabs only inside the transaction.
    const isImmediate = ifRevision === undefined || this.fork !== null;
    if (isImmediate) replace();
    await this.sync(() => {
      if (!isImmediate && !this.fork) replace();
    });
    return accepted;
  }

  /** While on, every edit and reset goes to a fork, which is thrown away afterwards. */
  preview(on: boolean): void {
    if (on === (this.fork !== null)) return;
    this.fork = on ? this.record : null;
    this.announce("change");
  }

  override keepSecretsInMemory(manifest: FormManifest): void {
    if (manifest === this.manifest) return;
    this.manifest = manifest;
    void this.flush();
  }

  flush(): Promise<void> {
    return this.sync();
  }

  /** Edits that storage has not taken, or a secret that somebody has filled in. */
  hasValuesOnlyInMemory(): boolean {
    const { fields } = this.record;
    const secrets = this.manifest ? secretPathsIn(this.manifest, fields) : [];
    const isFilledIn = (path: Path) =>
      !isBlank(getAt(fields, path)) && getAt(fields, path) !== getAt(this.initial, path);
    return this.unsaved.length > 0 || secrets.some(isFilledIn);
  }

  async write(id: string, decide: Decide): Promise<Written[]> {
    let writes: Write[] = [];
    await this.sync(() => {
      const { landed } = this.read();
      writes = decide(this.read(), landed.includes(id));
      if (writes.length === 0) return;
      this.change([
        ...writes.map((write) => editFor(this.read(), write)),
        { path: ["landed"], value: [...landed, id].slice(-MAX_LANDED_IDS) },
      ]);
      this.announce("change");
    });
    return writes.map((write) => ({ write, taken: true, held: write.value }));
  }

  /** For a page that is going away, and cannot wait for IndexedDB: the next load of this tab picks the edits up. */
  rescue(): void {
    const edits = this.unsaved.map((edit) => storableEdit(this.manifest, edit));
    if (edits.length > 0) this.storage.set(this.key, edits);
    void this.flush();
  }

  private rearrange(list: PathLike, rearrangement: Rearrangement, value: unknown[]): void {
    const address = addressAlong(this.read(), toPath(list));
    if (address.length === toPath(list).length) this.edit(list, { address, value, rearrangement });
  }

  private edit(path: PathLike, edit: Edit): void {
    const steps = toPath(path);
    this.change([edit]);
    for (const listener of this.watchers.get(String(steps[0])) ?? []) listener();
    this.events.emit({ type: "edit", name: nameOf(steps) });
  }

  /** Shows the edits at once, in one revision, and queues them to be saved. */
  private change(edits: Edit[]): void {
    const next = { ...edits.reduce(replay, this.read()), revision: this.read().revision + 1 };
    if (this.fork) {
      this.fork = next;
      return;
    }
    this.record = next;
    for (const edit of edits) {
      const last = this.unsaved.at(-1);
      if (last && replaces(edit, last)) this.unsaved.pop();
      this.unsaved.push(edit);
    }
    this.timer ??= setTimeout(() => this.flush(), SAVE_DELAY_MS);
  }

  private announce(type: "change" | "reset"): void {
    this.events.emit({ type });
    for (const listeners of this.watchers.values()) for (const listener of listeners) listener();
  }

  /** One transaction: take in what is stored, run `step`, store the result. `step` runs even when storage fails. */
  private sync(step?: () => void): Promise<void> {
    return this.enqueue(async () => {
      let saving: { edits: Set<Edit>; revision: number } | undefined;
      let stepped = false;
      try {
        await this.repository.swap(this.key, (stored) => {
          if (stored && stored.revision !== this.storedRevision) this.adopt(stored);
          stepped = true;
          step?.();
          if (this.unsaved.length === 0) return purged(this.manifest, stored);
          this.record = setAt(this.record, ["revision"], Math.max(this.record.revision, this.storedRevision + 1));
          saving = { edits: new Set(this.unsaved), revision: this.record.revision };
          this.stopTimer();
          return storable(this.manifest, this.record);
        });
        this.storedRevision = saving?.revision ?? this.storedRevision;
        this.unsaved = this.unsaved.filter((edit) => !saving?.edits.has(edit));
        if (saving && this.unsaved.length === 0) this.storage.set(this.key, undefined);
        this.status.set("saved");
      } catch {
        if (!stepped) step?.();
        this.stopTimer();
        this.status.set("unsaved");
      }
    });
  }

  private stopTimer(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }

  /** Takes in a record that another tab, or an earlier load of this one, has saved. */
  private adopt(stored: DraftRecord): void {
    const { epoch, revision } = this.record;
    this.storedRevision = stored.revision;
    let saved: DraftRecord = { rows: {}, ...stored };
    const inMemory = stored.epoch === epoch ? this.record : { fields: this.initial };
    if (this.manifest) saved = withSecretsOf(this.manifest, inMemory, saved);
    const withEdits = this.unsaved.reduce(replay, saved);
    this.record = { ...withEdits, revision: Math.max(stored.revision, revision + 1) };
    const loading = this.status.get() === "loading";
    if (loading && this.fork) this.fork = this.record;
    this.announce(this.record.epoch === epoch || loading ? "change" : "reset");
  }
}
