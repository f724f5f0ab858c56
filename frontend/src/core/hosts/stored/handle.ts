// A draft as one tab holds it: the stored record, with this tab's unsaved writes on top.
//
// An edit shows at once and is saved shortly after. A save replays those writes on whatever is stored by then, so two
// tabs lose none of each other's fields. While storage fails the writes stay queued, and the form goes on working.

import { type Fields, getAt, nameOf, type PathLike, setAt, toPath, type Write, writeAll } from "../../form/paths";
import type { Identity } from "../../generated/wire";
import { identityKey, newId } from "../../ids";
import { createQueue, createStore, type Unsubscribe } from "../../store";
import type { JsonStorage } from "../../webStorage";
import { type Decide, Draft, type Written } from "../host";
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
const LANDED_IDS = 64;

export class DraftHandle extends Draft {
  readonly status = createStore<DraftStatus>("loading");
  private readonly key: string;
  private readonly watchers = new Map<string, Set<() => void>>();
  private readonly inTurn = createQueue();
  private record: DraftRecord;
  private fork: DraftRecord | null = null;
  private storedRevision = 0;
  private unsaved: Write[] = [];
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    readonly identity: Identity,
    private readonly initial: Fields,
    private readonly repository: Repository,
    private readonly storage: JsonStorage,
  ) {
    super();
    this.key = `codraft:draft:${identityKey(identity)}`;
    this.unsaved = storage.get<Write[]>(this.key) ?? [];
    this.record = writeAll({ fields: initial, extras: {}, epoch: "", landed: [], revision: 0 }, this.unsaved);
    repository.watch(this.key, () => this.flush());
    void this.flush();
  }

  /** The same object until something changes. In Preview it is the fork. */
  read = (): DraftRecord => this.fork ?? this.record;

  /** Like `subscribe`, but deaf to edits of other top-level fields: a keystroke wakes one control, not all. */
  watch(path: PathLike, listener: () => void): Unsubscribe {
    const key = String(toPath(path)[0]);
    const listeners = this.watchers.get(key) ?? new Set();
    this.watchers.set(key, listeners.add(listener));
    return () => void listeners.delete(listener);
  }

  get(path: PathLike): unknown {
    return getAt(this.read().fields, toPath(path));
  }

  /** The person's own edit. */
  set(path: PathLike, value: unknown): void {
    const steps = toPath(path);
    this.change([{ path: ["fields", ...steps], value }]);
    for (const listener of this.watchers.get(String(steps[0])) ?? []) listener();
    this.events.emit({ type: "edit", name: nameOf(steps) });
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
      // A fork's reset is play, and must not look like the end of the real draft.
      const goesOn = this.fork !== null || keepsHelp;
      const epoch = goesOn ? this.read().epoch : newId();
      this.change([{ path: [], value: { fields, extras, epoch, landed: [] } satisfies Content }]);
      this.announce(goesOn ? "change" : "reset");
    };
    const now = ifRevision === undefined || this.fork !== null;
    if (now) replace();
    await this.sync(() => now || this.fork || replace());
    return accepted;
  }

  /** While on, every edit and reset goes to a fork, which is thrown away afterwards. */
  preview(on: boolean): void {
    if (on === (this.fork !== null)) return;
    this.fork = on ? this.record : null;
    this.announce("change");
  }

  flush(): Promise<void> {
    return this.sync();
  }

  async write(id: string, decide: Decide): Promise<Written[]> {
    let writes: Write[] = [];
    await this.sync(() => {
      const { landed } = this.read();
      writes = decide(this.read(), landed.includes(id));
      if (writes.length === 0) return;
      this.change([
        ...writes.map(({ path, value }) => ({ path: ["fields", ...path], value })),
        { path: ["landed"], value: [...landed, id].slice(-LANDED_IDS) },
      ]);
      this.announce("change");
    });
    return writes.map((write) => ({ write, taken: true, held: write.value }));
  }

  /** For a page that is going away, and cannot wait for IndexedDB: the next load of this tab picks the writes up. */
  rescue(): void {
    if (this.unsaved.length > 0) this.storage.set(this.key, this.unsaved);
    void this.flush();
  }

  private change(writes: Write[]): void {
    const next = { ...writeAll(this.fork ?? this.record, writes), revision: this.read().revision + 1 };
    if (this.fork) {
      this.fork = next;
      return;
    }
    this.record = next;
    for (const write of writes) {
      const last = this.unsaved.at(-1);
      if (last && nameOf(last.path) === nameOf(write.path)) this.unsaved.pop();
      this.unsaved.push(write);
    }
    this.timer ??= setTimeout(() => this.flush(), SAVE_DELAY_MS);
  }

  private announce(type: "change" | "reset"): void {
    this.events.emit({ type });
    for (const listeners of this.watchers.values()) for (const listener of listeners) listener();
  }

  /** One transaction: take in what is stored, run `step`, store the result. `step` runs even when storage fails. */
  private sync(step?: () => void): Promise<void> {
    return this.inTurn(async () => {
      let saving: { writes: Set<Write>; revision: number } | undefined;
      let stepped = false;
      try {
        await this.repository.swap(this.key, (stored) => {
          if (stored && stored.revision !== this.storedRevision) this.adopt(stored);
          stepped = true;
          step?.();
          if (this.unsaved.length === 0) return undefined;
          this.record = setAt(this.record, ["revision"], Math.max(this.record.revision, this.storedRevision + 1));
          saving = { writes: new Set(this.unsaved), revision: this.record.revision };
          this.stopTimer();
          return this.record;
        });
        this.storedRevision = saving?.revision ?? this.storedRevision;
        this.unsaved = this.unsaved.filter((write) => !saving?.writes.has(write));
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

  private adopt(stored: DraftRecord): void {
    const { epoch, revision } = this.record;
    this.storedRevision = stored.revision;
    this.record = { ...writeAll(stored, this.unsaved), revision: Math.max(stored.revision, revision + 1) };
    const loading = this.status.get() === "loading";
    if (loading && this.fork) this.fork = this.record;
    this.announce(this.record.epoch === epoch || loading ? "change" : "reset");
  }
}
