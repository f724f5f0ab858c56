// What the person or an agent has changed in a page's form. It is kept in this tab, and put back on return. A kept
// value never covers one that the page has changed, as when somebody else has saved the record. It is never dropped
// unseen either: whatever is not put back is offered.

import { fingerprint, same } from "../../form/canonical";
import { getAt } from "../../form/paths";
import type { Slot } from "../../form/slots";
import { asList, isBlank } from "../../form/values";
import type { Identity } from "../../generated/wire";
import { identityKey } from "../../ids";
import { tabStorage } from "../../webStorage";
import type { Reading } from "../host";
import { holdsUnfinished } from "./control";

/** The form, as far as a kept draft needs it. */
export interface PageFields {
  slots: Map<string, Slot>;
  shown(slot: Slot): unknown;
  /** What the page's markup gives a slot, if it shows something else. */
  inMarkup(slot: Slot): { value: unknown } | undefined;
  controlsOf(slot: Slot): Element[];
  /** False if the form did not take the value, and so holds what it held before. */
  put(slot: Slot, value: unknown): boolean;
}

/** Fingerprints of what the page itself gave a slot, where that is known. They differ if a script filled it. */
interface PagePrints {
  loaded?: string;
  markup?: string;
}

interface KeptValue extends PagePrints {
  value?: unknown;
  /** Each row that the page gave this list was still in its place, if perhaps emptied. */
  hasAllRows?: boolean;
}

interface StoredDraft {
  epoch: string;
  revision: number;
  values: [name: string, KeptValue][];
  offered?: [name: string, KeptValue][];
  submitted: boolean;
}

export interface Offer extends KeptValue {
  slot: Slot;
}

const printOf = (value: unknown) => fingerprint(isBlank(value) ? null : value);
const isListOfRows = ({ field }: Slot) => field.item?.kind === "object";

const keyOf = (identity: Identity) => `codraft:page-draft:${identityKey(identity)}`;

/** A page that draws its form again for each change would do so for ever, if each time the value were put back. */
const PUT_BACK_INTERVAL_MS = 2000;

/** A form that was submitted and then left is done with. */
export function keptDraftOf(identity: Identity, goesOn: boolean): StoredDraft | undefined {
  const stored = tabStorage.get<StoredDraft>(keyOf(identity));
  return stored?.submitted && !goesOn ? undefined : stored;
}

export class KeptDraft {
  /** The draft that this tab had when the form appeared. */
  readonly found: StoredDraft | undefined;
  /** The kept values that were not put back, until the person restores or discards them. */
  offered: Offer[] = [];
  /** Nothing has been edited since a submit that the page handled itself, and whose outcome only it knows. */
  submitted = false;
  private readonly key: string;
  /** The slots that the person or an agent has changed. What the page or its scripts filled in is never kept. */
  private readonly changed = new Set<Slot>();
  /** The values that were put back and have not been edited since, each with what its controls made of it. */
  private readonly restored = new Map<Slot, { kept: KeptValue; shown: unknown }>();
  /** The slots that did not take their kept value at once, and have not been edited since. */
  private readonly refused = new Set<Slot>();
  /** What the page itself gave each slot. The value is unknown for some that were edited before this script ran. */
  private readonly loaded = new Map<Slot, { value: unknown; prints: PagePrints; controls: Element[] }>();
  /** The form's values when they were last kept. */
  private lastSaved: Reading["fields"] = {};
  /** What each changed slot held when it was last on the page. A wizard may take an earlier step's controls away. */
  private readonly lastShown = new Map<Slot, unknown>();
  private putBackAt = 0;

  constructor(
    private readonly page: PageFields,
    identity: Identity,
    goesOn: boolean,
  ) {
    this.key = keyOf(identity);
    this.found = keptDraftOf(identity, goesOn);
  }

  /** `typed` are the slots that have been typed in since the page loaded. That wins over what was kept. */
  restore(typed: Slot[]): void {
    const values = this.bySlot(this.found?.values);
    const offered = this.bySlot(this.found?.offered);
    for (const slot of typed) this.changed.add(slot);
    for (const [slot, kept] of values) this.settleBrowsersRefill(slot, kept);
    // Before anything is put back, because one field's value may make the page change another.
    for (const slot of this.page.slots.values()) this.noteLoaded(slot, values.get(slot));
    for (const [slot, kept] of values) {
      if (this.changed.has(slot)) continue;
      const hasPageChanged = kept.loaded !== undefined && kept.loaded !== this.loaded.get(slot)?.prints.loaded;
      if (hasPageChanged || !this.put(slot, kept)) offered.set(slot, kept);
      else this.restored.set(slot, { kept, shown: this.page.shown(slot) });
    }
    this.offered = [...offered]
      .filter(([slot, { value }]) => !same(value, this.page.shown(slot)))
      .map(([slot, kept]) => ({ ...kept, slot }));
    this.submitted = this.found?.submitted ?? false;
  }

  /** The form has gained or lost slots. `typed` are those that have been typed in. */
  followSlots(typed: Slot[]): void {
    const slots = new Set(this.page.slots.values());
    for (const slot of this.changed) if (!slots.has(slot)) this.changed.delete(slot);
    for (const slot of slots) {
      if (this.loaded.has(slot)) continue;
      if (typed.includes(slot)) this.changed.add(slot);
      this.noteLoaded(slot, undefined);
    }
  }

  /** The page has drawn its form again, with no new page. As after a reload, what that has lost is put back or offered. */
  followRedraw(): void {
    const mayPutBack = Date.now() - this.putBackAt > PUT_BACK_INTERVAL_MS;
    for (const slot of this.page.slots.values()) {
      const loaded = this.loaded.get(slot);
      const kept: KeptValue = { value: getAt(this.lastSaved, slot.path), ...loaded?.prints, hasAllRows: true };
      const shown = this.page.shown(slot);
      if (this.changed.has(slot) && same(this.heldBy(slot, shown), kept.value)) {
        if (loaded) loaded.controls = this.page.controlsOf(slot);
        continue;
      }
      const wasChanged = this.changed.delete(slot);
      this.restored.delete(slot);
      this.noteLoaded(slot, undefined);
      if (!wasChanged) continue;
      this.putBackAt = Date.now();
      const isAsLoaded = printOf(shown) === kept.loaded;
      if (mayPutBack && isAsLoaded && this.put(slot, kept)) continue;
      this.offered = [...this.offered.filter((offer) => offer.slot !== slot), { ...kept, slot }];
    }
  }

  /** A value that the page does not take stays on offer. */
  restoreOffered(): void {
    this.offered = this.offered.filter((offer) => !this.put(offer.slot, offer));
  }

  /** The offers that the page may yet take, given time: a widget's, one that needs more rows, or a dependent choice. */
  awaited(): Offer[] {
    return this.offered.filter(({ slot }) => this.refused.has(slot));
  }

  /** An awaited offer has been written. */
  noteRestored(slot: Slot): void {
    this.offered = this.offered.filter((offer) => offer.slot !== slot);
    this.noteChange(slot);
  }

  noteChange(slot: Slot): void {
    this.changed.add(slot);
    this.refused.delete(slot);
    this.restored.delete(slot);
    this.submitted = false;
  }

  /** Each slot that the person or an agent has changed, with what the page had given it. */
  changes(): { slot: Slot; loaded: unknown }[] {
    return [...this.changed].map((slot) => ({ slot, loaded: this.loaded.get(slot)?.value }));
  }

  /**
   * The first version kept, and journalled, a value as the agent wrote it and not as its control spelled it. So while
   * a control shows what it made of a kept value, it holds that value.
   */
  heldBy(slot: Slot, shown: unknown): unknown {
    const restored = this.restored.get(slot);
    const holdsKept = restored && same(restored.shown, shown) && !holdsUnfinished(restored.kept.value);
    return holdsKept ? restored.kept.value : shown;
  }

  /** The slots that were put back, and have since been given another value with no event. */
  overwritten(): Slot[] {
    // A page that handles a submit may well empty the form afterwards.
    if (this.submitted) return [];
    return [...this.restored].flatMap(([slot, restored]) => {
      const shown = this.page.shown(slot);
      const isAsPutBack = same(shown, restored.shown) || same(shown, restored.kept.value);
      // Half a date comes with no event either, but only the person can type one.
      return isAsPutBack || holdsUnfinished(shown) ? [] : [slot];
    });
  }

  /** The page has filled this slot late, over the value that was put back. The page's stands, and that is offered. */
  yieldToPage(slot: Slot): void {
    const others = this.offered.filter((offer) => offer.slot !== slot);
    this.offered = [...others, { ...this.restored.get(slot)?.kept, slot }];
    this.restored.delete(slot);
    this.changed.delete(slot);
    this.noteLoaded(slot, undefined);
  }

  clear(): void {
    this.changed.clear();
    this.lastShown.clear();
    this.restored.clear();
    this.offered = [];
    this.submitted = false;
  }

  save({ fields, epoch, revision }: Reading): void {
    this.lastSaved = fields;
    for (const slot of this.changed) {
      const value = getAt(fields, slot.path);
      const hasGone = value === undefined && !slot.field.item && this.page.controlsOf(slot).length === 0;
      if (!hasGone) this.lastShown.set(slot, value);
    }
    const values: StoredDraft["values"] = [...this.changed].map((slot) => [
      slot.field.name,
      { value: this.lastShown.get(slot), ...this.loaded.get(slot)?.prints, hasAllRows: this.hasAllRows(slot) },
    ]);
    const offered: StoredDraft["offered"] = this.offered.map(({ slot, ...kept }) => [slot.field.name, kept]);
    tabStorage.set(this.key, { epoch, revision, values, offered, submitted: this.submitted } satisfies StoredDraft);
  }

  /** In the form's order, because an earlier field often shows or hides a later one. */
  private bySlot(stored: [string, KeptValue][] | undefined): Map<Slot, KeptValue> {
    const byName = new Map(stored);
    return new Map(
      [...this.page.slots].flatMap(([name, slot]) => {
        const kept = byName.get(name);
        return kept ? [[slot, kept] as const] : [];
      }),
    );
  }

  /**
   * After Back, a browser puts what was typed into a page that it has fetched afresh, with no event. That is the kept
   * draft and no new typing, so it gives way if the markup has another value by now.
   */
  private settleBrowsersRefill(slot: Slot, kept: KeptValue): void {
    if (this.changed.has(slot) || !same(kept.value, this.page.shown(slot))) return;
    const inMarkup = this.page.inMarkup(slot);
    if (!inMarkup) return;
    const hasPageChanged = kept.markup !== undefined && kept.markup !== printOf(inMarkup.value);
    if (hasPageChanged) this.page.put(slot, inMarkup.value);
    else this.changed.add(slot);
  }

  private noteLoaded(slot: Slot, kept: KeptValue | undefined): void {
    const controls = this.page.controlsOf(slot);
    const inMarkup = this.page.inMarkup(slot);
    const markup = inMarkup && printOf(inMarkup.value);
    if (this.changed.has(slot)) {
      // The page's own value is no longer shown. The load before knew it, unless the markup has changed.
      const isAsBefore = markup === undefined || markup === kept?.markup;
      const prints = isAsBefore ? { loaded: kept?.loaded, markup: kept?.markup } : { loaded: markup, markup };
      this.loaded.set(slot, { value: inMarkup?.value, prints, controls });
    } else {
      const value = this.page.shown(slot);
      const loaded = printOf(value);
      this.loaded.set(slot, { value, prints: { loaded, markup: markup ?? loaded }, controls });
    }
  }

  private hasAllRows(slot: Slot): boolean | undefined {
    if (!isListOfRows(slot)) return undefined;
    const before = this.loaded.get(slot)?.controls ?? [];
    const now = this.page.controlsOf(slot);
    return before.length > 0 && before.every((control, at) => control === now[at]);
  }

  /** A row may hold an id that is no field. With one gone, the others' values would be put back beside wrong ids. */
  private dropsRows(slot: Slot, { value, hasAllRows }: KeptValue): boolean {
    return isListOfRows(slot) && !hasAllRows && asList(value).length < asList(this.page.shown(slot)).length;
  }

  private put(slot: Slot, kept: KeptValue): boolean {
    if (this.dropsRows(slot, kept)) return false;
    const isTaken = this.page.put(slot, kept.value);
    if (isTaken) this.noteChange(slot);
    else this.refused.add(slot);
    return isTaken;
  }
}
