// The host of a page's own form, whose values are in its controls or in a form library. They are read afresh whenever
// they matter, because a page may change them without any event.

import { same } from "../../form/canonical";
import { getAt, nameOf, overlaps, type Path, setAt, type Write } from "../../form/paths";
import { addressAlong, locate, type Values } from "../../form/rows";
import { type Slot, slotsOf } from "../../form/slots";
import { isBlank } from "../../form/values";
import type { FormManifest, Identity } from "../../generated/wire";
import { newId } from "../../ids";
import type { Unsubscribe } from "../../store";
import { type Decide, Draft, type Reading, type Written } from "../host";
import { RowTracker } from "../rowTracker";
import { KeptDraft, type Offer, type PageFields } from "./keptDraft";
import { allControls, type Control, controlsByPath, createMatcher, type Matched, matchedAt } from "./match";
import { watchSilentChanges } from "./silentChanges";

/** Whoever has the values: the controls themselves, or a form library. It is never asked about a secret slot. */
export interface Holder {
  get(slot: Slot, matched: Matched | undefined): unknown;
  /** False if the form did not take all of it. Whatever it returns, the value is read back. */
  set(slot: Slot, matched: Matched | undefined, value: unknown): boolean;
  /** Whether a form library knows the slot to have been edited. */
  isEdited?(slot: Slot): boolean;
  /** What the page's markup gives a slot, if it shows something else. */
  inMarkup?(slot: Slot, matched: Matched | undefined): { value: unknown } | undefined;
  /** Empties every edited value that a form library holds, secret or undeclared too, for the next user of the page. */
  wipe?(): void;
  /** For changes that come with no `input` event. `wasEdited` tells which slots were edited. */
  subscribe?(listener: (wasEdited: (slot: Slot) => boolean) => void): Unsubscribe;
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
  private readonly slots: Map<string, Slot>;
  private readonly listening = new AbortController();
  private readonly kept: KeptDraft;
  private readonly rowTracker: RowTracker;
  private readonly match: () => Matched;
  private reading: Reading;
  private writing = false;
  /** A reset or a submit, until it is known whether the page has prevented it. */
  private ending: Event | undefined;

  constructor(private readonly options: PageDraftOptions) {
    super();
    const { identity, manifest, holder, reloaded } = options;
    this.identity = identity;
    this.slots = slotsOf(manifest);
    this.rowTracker = new RowTracker(identity);
    this.match = createMatcher(manifest, options.form, this.listening.signal, () => {
      // Adding, removing or moving a row fires no event, and rows are followed best one change at a time.
      this.read();
      this.events.emit({ type: "change" });
    });
    this.kept = new KeptDraft(this.asPageFields(), identity, reloaded);
    const { found } = this.kept;
    this.reading = { fields: {}, revision: found?.revision ?? 0, epoch: found?.epoch ?? newId() };
    this.kept.restore(this.typedSlots());

    const { signal } = this.listening;
    for (const type of ["input", "change"]) addEventListener(type, this.onEdit, { signal, capture: true });
    for (const type of ["reset", "submit"]) addEventListener(type, this.onEnding, { signal, capture: true });
    if (found?.values.length) {
      const byPerson = () => this.keepOverwrites();
      watchSilentChanges({ byPage: () => this.offerOverwritten(), byPerson }, signal);
    }
    addEventListener("pagehide", () => this.publish(), { signal });
    const stop = holder.subscribe?.((wasEdited) => {
      if (!this.writing) this.edited([...this.slots.values()].filter(wasEdited).map(({ path }) => path));
    });
    signal.addEventListener("abort", () => stop?.());
    this.publish();
  }

  get offered(): Offer[] {
    return this.kept.offered;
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
      const accepted = !slot || (!refused.includes(write) && this.put(slot, write.value));
      if (slot && accepted) this.kept.noteChange(slot);
      return { write, slot, accepted };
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

  /** A slot that nobody has changed counts as the page's, whenever the page filled it. */
  override async asLoaded(): Promise<Values> {
    let { fields } = this.read();
    for (const { slot, loaded } of this.kept.changes()) fields = setAt(fields, slot.path, loaded);
    return { fields };
  }

  restoreOffered(): void {
    this.kept.restoreOffered();
    this.publish();
  }

  discardOffered(): void {
    this.kept.offered = [];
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
    const entered = new Set([...this.kept.changes().map(({ slot }) => slot), ...this.typedSlots()]);
    for (const slot of this.slots.values()) if (entered.has(slot)) this.put(slot, undefined);
  }

  private asPageFields(): PageFields {
    const matched = (slot: Slot) => matchedAt(this.match(), slot.path);
    return {
      slots: this.slots,
      shown: (slot) => this.shown(slot, this.match()),
      inMarkup: (slot) => this.options.holder.inMarkup?.(slot, matched(slot)),
      controlsOf: (slot) => allControls(matched(slot)),
      put: (slot, value) => this.put(slot, value),
    };
  }

  private shown(slot: Slot, root: Matched): unknown {
    const matched = matchedAt(root, slot.path);
    return matched?.secret ? undefined : this.options.holder.get(slot, matched);
  }

  private held(slot: Slot, root: Matched): unknown {
    return this.kept.heldBy(slot, this.shown(slot, root));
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
    if (!accepted && !same(before, this.shown(slot, this.match()))) this.set(slot, before);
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

  /** The slots that hold something that was typed, also while nothing here was listening. */
  private typedSlots(): Slot[] {
    const { holder, typedIn } = this.options;
    const root = this.match();
    return [...this.slots.values()].filter((slot) => {
      if (isBlank(this.shown(slot, root))) return false;
      return holder.isEdited?.(slot) || allControls(matchedAt(root, slot.path)).some((one) => typedIn.has(one));
    });
  }

  private offerOverwritten(): void {
    this.settleEnding();
    const slots = this.kept.overwritten();
    for (const slot of slots) this.kept.yieldToPage(slot);
    if (slots.length > 0) this.publish();
  }

  private keepOverwrites(): void {
    this.settleEnding();
    for (const slot of this.kept.overwritten()) this.kept.noteChange(slot);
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
    for (const [slotName, slot] of this.slots) {
      if (names.some((name) => overlaps(name, slotName))) this.kept.noteChange(slot);
    }
    this.save();
    if (names.length === 0) this.events.emit({ type: "change" });
    for (const name of names) this.events.emit({ type: "edit", name });
  }

  private onEnding = (event: Event): void => {
    if (event.target !== this.options.form) return;
    this.settleEnding();
    this.kept.submitted ||= event.type === "submit";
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
    this.kept.clear();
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
    this.kept.save(this.read());
  }
}
