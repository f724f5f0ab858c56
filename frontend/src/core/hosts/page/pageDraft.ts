// The host of a page's own form, whose values are in its controls or in a form library. They are read afresh whenever
// they matter, because a page may change them without any event.

import { same } from "../../form/canonical";
import { getAt, nameOf, overlaps, type Path, setAt } from "../../form/paths";
import type { Values } from "../../form/rows";
import { type Slot, slotsOf } from "../../form/slots";
import { isBlank } from "../../form/values";
import type { FormManifest, Identity } from "../../generated/wire";
import { newId } from "../../ids";
import { unsubscribeAll } from "../../store";
import { type Decide, Draft, type Reading, type Written } from "../host";
import { RowTracker } from "../rowTracker";
import type { Holder } from "./holder";
import { KeptDraft, type Offer, type PageFields } from "./keptDraft";
import { allControls, type Control, controlsByPath, createMatcher, type Matched, matchedAt } from "./match";
import { PageWriter } from "./pageWriter";
import { watchSilentChanges } from "./silentChanges";
import { widgetAround, widgetEdited, widgetsChanged } from "./widget";

export type { Holder };

export interface PageDraftOptions {
  form: HTMLFormElement;
  manifest: FormManifest;
  identity: Identity;
  holder: Holder;
  /** The controls that were typed in while the manifest was on its way. */
  typedIn: WeakSet<EventTarget>;
  reloaded: boolean;
  /** Called before each write, since a library may have started with no sign of it. */
  findWidgets?(form: HTMLFormElement): Promise<void>;
}

export class PageDraft extends Draft {
  readonly identity: Identity;
  private readonly slots: Map<string, Slot>;
  private readonly listening = new AbortController();
  private readonly kept: KeptDraft;
  private readonly rowTracker: RowTracker;
  private readonly match: () => Matched;
  private readonly writer: PageWriter;
  private reading: Reading;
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
    const { signal } = this.listening;
    this.writer = new PageWriter({ ...options, signal, slots: () => this.slots, match: this.match, read: this.read });
    this.kept = new KeptDraft(this.asPageFields(), identity, reloaded);
    const { found } = this.kept;
    this.reading = { fields: {}, revision: found?.revision ?? 0, epoch: found?.epoch ?? newId() };
    this.kept.restore(this.typedSlots());

    for (const type of ["input", "change"]) addEventListener(type, this.onEdit, { signal, capture: true });
    for (const type of ["reset", "submit"]) addEventListener(type, this.onEnding, { signal, capture: true });
    if (found?.values.length) {
      const byPerson = () => this.keepOverwrites();
      watchSilentChanges({ byPage: () => this.offerOverwritten(), byPerson }, signal);
    }
    addEventListener("pagehide", () => this.publish(), { signal });
    const stop = holder.subscribe?.((wasEdited) => {
      if (!this.writer.isSetting) this.edited([...this.slots.values()].filter(wasEdited).map(({ path }) => path));
    });
    const stopWidgets = unsubscribeAll(
      widgetEdited.subscribe(({ control }) => this.onEdit({ target: control })),
      widgetsChanged.subscribe((form) => {
        if (form !== options.form) return;
        this.publish();
        void this.restoreAwaited();
      }),
    );
    signal.addEventListener("abort", () => {
      stop?.();
      stopWidgets();
    });
    this.publish();
    void this.restoreAwaited();
  }

  get offered(): Offer[] {
    return this.kept.offered;
  }

  /** The same object until something changes. */
  read = (): Reading => {
    if (this.writer.isSetting || this.listening.signal.aborted) return this.reading;
    const root = this.match();
    let { fields } = this.reading;
    for (const slot of this.slots.values()) {
      if (this.writer.isPending(slot)) continue;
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

  async write(_id: string, decide: Decide, isWanted?: () => boolean): Promise<Written[]> {
    const written = await this.writer.write({
      isWanted,
      decide: () => {
        this.settleEnding();
        return decide(this.read(), false);
      },
      onTaken: (slot, write, shown) => {
        this.kept.noteChange(slot);
        this.rowTracker.noteWritten(write, shown);
      },
    });
    if (!this.listening.signal.aborted) this.publish();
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
    void this.restoreAwaited();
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
    for (const slot of this.slots.values()) if (entered.has(slot)) this.writer.put(slot, undefined);
  }

  private asPageFields(): PageFields {
    const matched = (slot: Slot) => matchedAt(this.match(), slot.path);
    return {
      slots: this.slots,
      shown: (slot) => this.writer.shown(slot),
      inMarkup: (slot) => this.options.holder.inMarkup?.(slot, matched(slot)),
      controlsOf: (slot) => allControls(matched(slot)),
      put: (slot, value) => this.writer.put(slot, value),
    };
  }

  private held(slot: Slot, root: Matched): unknown {
    return this.kept.heldBy(slot, this.writer.shown(slot, root));
  }

  /** Writes the kept values that the page could not take at once. They stay on offer until it has. */
  private async restoreAwaited(): Promise<void> {
    if (this.kept.awaited().length === 0) return;
    await this.writer.write({
      isPageChanging: true,
      isWanted: () => this.kept.offered.length > 0,
      decide: () => this.kept.awaited().map(({ slot, value }) => ({ path: slot.path, value })),
      onTaken: (slot) => this.kept.noteRestored(slot),
    });
    if (!this.listening.signal.aborted) this.publish();
  }

  /** The slots that hold something that was typed, also while nothing here was listening. */
  private typedSlots(): Slot[] {
    const { holder, typedIn } = this.options;
    const root = this.match();
    return [...this.slots.values()].filter((slot) => {
      if (isBlank(this.writer.shown(slot, root))) return false;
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

  private onEdit = ({ target, isTrusted }: { target: EventTarget | null; isTrusted?: boolean }): void => {
    const { form } = this.options;
    if (!(target instanceof Element)) return;
    if (!form.contains(target) && (target as HTMLInputElement).form !== form) return;
    if (this.writer.caused(target, isTrusted)) return;
    const all = this.controlsByPath();
    const pathsOf = (element?: Element) => all.flatMap(([path, control]) => (control === element ? [path] : []));
    const paths = pathsOf(target);
    this.edited(paths.length > 0 ? paths : pathsOf(widgetAround(form, target)?.control));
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
