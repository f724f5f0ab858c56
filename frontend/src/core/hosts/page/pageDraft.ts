// The host of a page's own form, whose values are in its controls or in a form library. They are read afresh whenever
// they matter, because a page may change them without any event.
// What the person or an agent has changed is kept in this tab, and put back after a reload. Where the page has
// another value by then, as when somebody else has saved the record, the page's stands and the kept one is offered.

import { fingerprint, same } from "../../form/canonical";
import { getAt, nameOf, overlaps, type Path, setAt, type Write } from "../../form/paths";
import { addressAlong, locate, type Values } from "../../form/rows";
import { type Slot, slotsOf } from "../../form/slots";
import { asList, isBlank } from "../../form/values";
import type { FormManifest, Identity } from "../../generated/wire";
import { identityKey, newId } from "../../ids";
import type { Unsubscribe } from "../../store";
import { tabStorage } from "../../webStorage";
import { type Decide, Draft, type Reading, type Written } from "../host";
import { RowTracker } from "../rowTracker";
import { holdsUnfinished } from "./control";
import { allControls, type Control, controlsByPath, createMatcher, type Matched, matchedAt } from "./match";

/** Whoever has the values: the controls themselves, or a form library. It is never asked about a secret slot. */
export interface Holder {
  get(slot: Slot, matched: Matched | undefined): unknown;
  /** False if the form did not take all of it. Whatever it returns, the value is read back. */
  set(slot: Slot, matched: Matched | undefined, value: unknown): boolean;
  isEdited(slot: Slot, matched: Matched | undefined): boolean;
  /** What the page gave a slot that has been edited since, if that can still be told. */
  original?(slot: Slot, matched: Matched | undefined): { value: unknown } | undefined;
  /** Empties every edited value that a form library holds, secret or undeclared too, for the next user of the page. */
  wipe?(): void;
  /** For changes that come with no `input` event. `wasEdited` tells which slots were edited. */
  subscribe?(listener: (wasEdited: (slot: Slot) => boolean) => void): Unsubscribe;
}

/** What is put back after a reload. */
interface SavedDraft {
  epoch: string;
  revision: number;
  /** `loaded` is a fingerprint of what the page itself gave the field, where that is known. */
  values: [name: string, held: { value?: unknown; loaded?: string }][];
  /** The kept values that were not put back, until the person restores or discards them. */
  offered?: [name: string, held: { value?: unknown }][];
  /** Nothing has been edited since a submit that the page handled itself, and whose outcome only it knows. */
  submitted: boolean;
}

export interface PageDraftOptions {
  form: HTMLFormElement;
  manifest: FormManifest;
  identity: Identity;
  holder: Holder;
  /** The controls that were typed in while the manifest was on its way. */
  typedIn: WeakSet<EventTarget>;
  reloaded: boolean;
}

export class PageDraft extends Draft {
  readonly identity: Identity;
  offered: { slot: Slot; value: unknown }[] = [];
  private readonly key: string;
  private readonly slots: Map<string, Slot>;
  private readonly listening = new AbortController();
  /** The slots that the person or an agent has changed. */
  private readonly touched = new Set<string>();
  /**
   * The first version kept, and journalled, a value as the agent wrote it and not as its control spelled it. So while
   * a control shows what it made of a kept value, it holds that value.
   */
  private readonly restored = new Map<string, { value: unknown; shown: unknown }>();
  /** What the page itself gave each slot. One that was edited before this script ran may be missing. */
  private readonly loaded = new Map<string, unknown>();
  /** A fingerprint of that, which may also be known from the load before. */
  private readonly loadedPrints = new Map<string, string | undefined>();
  private readonly rowTracker: RowTracker;
  private readonly match: () => Matched;
  private reading: Reading;
  private submitted = false;
  private writing = false;
  /** A reset or a submit, until it is known whether the page has prevented it. */
  private ending: Event | undefined;

  constructor(private readonly options: PageDraftOptions) {
    super();
    const { identity, manifest, holder, reloaded } = options;
    this.identity = identity;
    this.key = `codraft:page-draft:${identityKey(identity)}`;
    this.slots = slotsOf(manifest);
    this.rowTracker = new RowTracker(identity);
    this.match = createMatcher(manifest, options.form, this.listening.signal, () => {
      // Adding, removing or moving a row fires no event, and rows are followed best one change at a time.
      this.read();
      this.events.emit({ type: "change" });
    });
    const found = tabStorage.get<SavedDraft>(this.key);
    // A form that was submitted and then left is done with.
    const saved = found?.submitted && !reloaded ? undefined : found;
    this.reading = { fields: {}, revision: saved?.revision ?? 0, epoch: saved?.epoch ?? newId() };
    this.restore(saved);
    this.submitted = saved?.submitted ?? false;

    const { signal } = this.listening;
    for (const type of ["input", "change"]) addEventListener(type, this.onEdit, { signal, capture: true });
    for (const type of ["reset", "submit"]) addEventListener(type, this.onEnding, { signal, capture: true });
    addEventListener("pagehide", () => this.publish(), { signal });
    const stop = holder.subscribe?.((wasEdited) => {
      if (!this.writing) this.edited([...this.slots.values()].filter(wasEdited).map(({ path }) => path));
    });
    signal.addEventListener("abort", () => stop?.());
    this.publish();
  }

  /** The same object until something changes. */
  read = (): Reading => {
    if (this.writing || this.listening.signal.aborted) return this.reading;
    const root = this.match();
    let { fields } = this.reading;
    for (const slot of this.slots.values()) {
      const now = this.held(slot, root);
      if (!same(now, getAt(fields, slot.path))) fields = setAt(fields, slot.path, now);
    }
    const rows = this.rowTracker.follow(fields);
    const { reading } = this;
    if (fields !== reading.fields) this.reading = { ...reading, fields, rows, revision: reading.revision + 1 };
    else if (rows !== reading.rows) this.reading = { ...reading, rows };
    return this.reading;
  };

  async flush(): Promise<void> {
    this.publish();
  }

  async write(_id: string, decide: Decide): Promise<Written[]> {
    this.settleEnding();
    const writes = decide(this.read(), false);
    const refused = writes.filter((write) => this.movesHalfTyped(write));
    // An earlier field often shows or hides a later one. So fields are emptied from the end, and filled from the start.
    const emptying = writes.filter(({ value }) => isBlank(value)).reverse();
    const filling = writes.filter(({ value }) => !isBlank(value));
    const attempts = [...emptying, ...filling].map((write) => {
      const slot = this.slots.get(nameOf(write.path));
      return { write, slot, accepted: !slot || (!refused.includes(write) && this.put(slot, write.value)) };
    });
    // A framework such as Vue rewords or reverts a value in a microtask. The person cannot type during one.
    await undefined;
    const written = attempts.map(({ write, slot, accepted }) => {
      const held = slot && this.held(slot, this.match());
      const wasEmptiedByPage = slot !== undefined && isBlank(held) && !isBlank(write.value);
      const taken = accepted && !wasEmptiedByPage;
      if (taken) this.rowTracker.noteWritten(write, held);
      return { write, taken, held };
    });
    this.publish();
    return written;
  }

  /** A slot that nobody has touched counts as the page's, whenever the page filled it. */
  override async asLoaded(): Promise<Values> {
    let { fields } = this.read();
    for (const [name, { path }] of this.slots) {
      if (this.touched.has(name)) fields = setAt(fields, path, this.loaded.get(name));
    }
    return { fields };
  }

  /** A value that the page does not take stays on offer. */
  restoreOffered(): void {
    this.offered = this.offered.filter(({ slot, value }) => this.dropsRows(slot, value) || !this.put(slot, value));
    this.publish();
  }

  discardOffered(): void {
    this.offered = [];
    this.publish();
  }

  /** Each slot with its controls, as the form stands now. */
  controls(): [Slot, HTMLElement[]][] {
    const root = this.match();
    return [...this.slots.values()].map((slot) => [slot, allControls(matchedAt(root, slot.path))]);
  }

  /** Each control with the path of its own field, down to a field of a row. */
  controlsByPath(): [Path, Control][] {
    const root = this.match();
    return [...this.slots.values()].flatMap(({ field, path }) => controlsByPath(field, matchedAt(root, path), path));
  }

  close(): void {
    this.settleEnding();
    this.listening.abort();
  }

  /** Once closed, for the next user of this page: takes what this one entered off the screen, but leaves it kept. */
  wipe(): void {
    this.noteTyping();
    for (const slot of this.slots.values()) if (this.touched.has(slot.field.name)) this.put(slot, undefined);
  }

  private shown(slot: Slot, root: Matched): unknown {
    const matched = matchedAt(root, slot.path);
    return matched?.secret ? undefined : this.options.holder.get(slot, matched);
  }

  private held(slot: Slot, root: Matched): unknown {
    const shown = this.shown(slot, root);
    const restored = this.restored.get(slot.field.name);
    return restored && same(restored.shown, shown) ? restored.value : shown;
  }

  /** No script can write half a date, so one cannot follow its row to another position. */
  private movesHalfTyped({ path, value, rows }: Write): boolean {
    if (!rows) return false;
    const before = this.reading;
    const after = { fields: setAt(before.fields, path, value), rows };
    return this.controlsByPath().some(([inner, control]) => {
      if (!control.validity?.badInput || !overlaps(nameOf(inner), nameOf(path))) return false;
      const address = addressAlong(before, inner);
      const destination = locate(after, address);
      return destination !== undefined && !same(destination, locate(before, address));
    });
  }

  /** Writes one slot. If the form does not take all of it, what it held is put back. */
  private put(slot: Slot, value: unknown): boolean {
    const before = this.shown(slot, this.match());
    const accepted = this.set(slot, value);
    if (accepted) {
      this.restored.delete(slot.field.name);
      this.touched.add(slot.field.name);
      this.submitted = false;
    } else if (!same(before, this.shown(slot, this.match()))) {
      this.set(slot, before);
    }
    return accepted;
  }

  private set(slot: Slot, value: unknown): boolean {
    // Matched afresh, because the write before may have made the page show more controls.
    const matched = matchedAt(this.match(), slot.path);
    this.writing = true;
    try {
      return !matched?.secret && this.options.holder.set(slot, matched, value);
    } catch (error) {
      console.error(error);
      return false;
    } finally {
      this.writing = false;
    }
  }

  /** Catches up with what was typed while nothing here was listening. */
  private noteTyping(): void {
    const { holder, typedIn } = this.options;
    const root = this.match();
    for (const [name, slot] of this.slots) {
      const matched = matchedAt(root, slot.path);
      if (matched?.secret || isBlank(this.shown(slot, root))) continue;
      if (holder.isEdited(slot, matched) || allControls(matched).some((one) => typedIn.has(one)))
        this.touched.add(name);
    }
  }

  /** What has been typed since the page loaded wins over what was kept. */
  private restore(draft: SavedDraft | undefined): void {
    this.noteTyping();
    const saved = new Map(draft?.values);
    const offered = new Map(draft?.offered);
    this.noteLoaded(saved);
    for (const [name, slot] of this.slots) {
      const held = saved.get(name);
      if (!held || this.touched.has(name)) continue;
      const hasPageChanged = held.loaded !== undefined && held.loaded !== this.loadedPrints.get(name);
      if (hasPageChanged) offered.set(name, held);
      else if (!this.dropsRows(slot, held.value) && this.put(slot, held.value) && !holdsUnfinished(held.value)) {
        this.restored.set(name, { value: held.value, shown: this.shown(slot, this.match()) });
      }
    }
    this.offered = [...offered].flatMap(([name, { value }]) => {
      const slot = this.slots.get(name);
      return slot && !same(value, this.shown(slot, this.match())) ? { slot, value } : [];
    });
  }

  /** Before anything is put back, because one field's value may make the page change another. */
  private noteLoaded(saved: Map<string, { loaded?: string }>): void {
    const root = this.match();
    for (const [name, slot] of this.slots) {
      const original = this.touched.has(name)
        ? this.options.holder.original?.(slot, matchedAt(root, slot.path))
        : { value: this.shown(slot, root) };
      if (original) this.loaded.set(name, original.value);
      const print = original && fingerprint(isBlank(original.value) ? null : original.value);
      this.loadedPrints.set(name, print ?? saved.get(name)?.loaded);
    }
  }

  /** A row may hold an id that is no field. With one gone, the others' values would be put back beside wrong ids. */
  private dropsRows(slot: Slot, saved: unknown): boolean {
    return slot.field.item?.kind === "object" && asList(saved).length < asList(this.shown(slot, this.match())).length;
  }

  private onEdit = ({ target }: Event): void => {
    const { form } = this.options;
    if (this.writing || !(target instanceof Element)) return;
    if (!form.contains(target) && (target as HTMLInputElement).form !== form) return;
    this.edited(this.controlsByPath().flatMap(([path, control]) => (control === target ? [path] : [])));
  };

  private edited(paths: Path[]): void {
    this.settleEnding();
    const names = paths.map(nameOf);
    for (const slot of this.slots.keys()) {
      if (names.some((name) => overlaps(name, slot))) this.touched.add(slot);
    }
    if (names.length > 0) this.submitted = false;
    this.save();
    if (names.length === 0) this.events.emit({ type: "change" });
    for (const name of names) this.events.emit({ type: "edit", name });
  }

  private onEnding = (event: Event): void => {
    if (event.target !== this.options.form) return;
    this.settleEnding();
    this.submitted ||= event.type === "submit";
    this.publish();
    this.ending = event;
    setTimeout(() => {
      if (!this.listening.signal.aborted) this.publish();
    });
  };

  /** A form that has been reset or sent is another draft. */
  private settleEnding(): void {
    const { ending } = this;
    if (ending?.eventPhase !== Event.NONE) return;
    this.ending = undefined;
    if (ending.defaultPrevented) return;
    this.touched.clear();
    this.restored.clear();
    this.offered = [];
    this.submitted = false;
    this.reading = { ...this.reading, epoch: newId() };
    this.save();
    this.events.emit({ type: "reset" });
  }

  private publish(): void {
    this.settleEnding();
    this.save();
    this.events.emit({ type: "change" });
  }

  private save(): void {
    const { fields, epoch, revision } = this.read();
    const values = [...this.slots].flatMap(([name, { path }]): SavedDraft["values"] =>
      this.touched.has(name) ? [[name, { value: getAt(fields, path), loaded: this.loadedPrints.get(name) }]] : [],
    );
    const offered: SavedDraft["offered"] = this.offered.map(({ slot, value }) => [slot.field.name, { value }]);
    tabStorage.set(this.key, { epoch, revision, values, offered, submitted: this.submitted } satisfies SavedDraft);
  }
}
