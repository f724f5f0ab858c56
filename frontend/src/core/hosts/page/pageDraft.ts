// The host of a page's own form, whose values are in its controls or in a form library. They are read afresh whenever
// they matter, because a page may change them without any event.

import { same } from "../../form/canonical";
import { getAt, nameOf, overlaps, type Path, setAt } from "../../form/paths";
import type { Values } from "../../form/rows";
import type { Slot } from "../../form/slots";
import { isBlank } from "../../form/values";
import type { FormManifest, Identity } from "../../generated/wire";
import { newId } from "../../ids";
import { unsubscribeAll } from "../../store";
import { type Decide, type DerivedForm, Draft, type Reading, type Written } from "../host";
import { RowTracker } from "../rowTracker";
import { BoundForm } from "./boundForm";
import { DOM_VALUES } from "./domValues";
import { isSentByScript, watchEndings } from "./endings";
import type { Holder } from "./holder";
import { KeptDraft, type Offer, type PageFields } from "./keptDraft";
import { allControls, type Control, type Matched, matchedAt, type PathOf } from "./match";
import { PageWriter } from "./pageWriter";
import { watchSilentChanges } from "./silentChanges";
import { widgetEdited, widgetOf, widgetsChanged } from "./widget";
import { lookOfStandIn } from "./write/standIn";

export type { Holder };

export interface PageDraftOptions {
  form: HTMLFormElement;
  manifest: FormManifest;
  identity: Identity;
  holder: Holder;
  /** The controls that were typed in while the manifest was on its way. */
  typedIn: WeakSet<EventTarget>;
  /** The person has not left the form since its draft was last kept, as with a reload. */
  reloaded: boolean;
  derivedForm?: DerivedForm & { pathOf: PathOf };
  /** Called before each write, since a library may have started with no sign of it. */
  findWidgets?(form: HTMLFormElement): Promise<void>;
}

export class PageDraft extends Draft {
  readonly identity: Identity;
  readonly holder: Holder;
  override readonly derivedForm: PageDraftOptions["derivedForm"];
  readonly slots: Map<string, Slot>;
  private readonly bound: BoundForm;
  private readonly listening = new AbortController();
  private readonly kept: KeptDraft;
  private readonly rowTracker: RowTracker;
  private readonly writer: PageWriter;
  private readonly settleEnding: () => void;
  private reading: Reading;
  /** While an edit is being told of, only its slots are read, so that a keystroke costs no more in a large form. */
  private beingEdited: Slot[] | undefined;
  /** The browser has been sending the form since the person last did anything, so the site would not get a change. */
  private isBeingSent = false;
  /** The values at a submit that came since the last write began. */
  private atSubmit: Reading["fields"] | undefined;

  constructor(private readonly options: PageDraftOptions) {
    super();
    const { identity, holder, reloaded, findWidgets } = options;
    const { signal } = this.listening;
    this.identity = identity;
    this.holder = holder;
    this.derivedForm = options.derivedForm;
    this.bound = new BoundForm(options.form, {
      manifest: () => this.manifest,
      pathOf: this.derivedForm?.pathOf,
      signal,
      onControlsChanged: () => {
        // Adding, removing or moving a row fires no event, and rows are followed best one change at a time.
        this.read();
        this.events.emit({ type: "change" });
      },
    });
    const { slots, match, element: form } = this.bound;
    this.slots = slots;
    this.rowTracker = new RowTracker(identity);
    this.writer = new PageWriter({ form, holder, signal, findWidgets, slots: () => slots, match, read: this.read });
    this.kept = new KeptDraft(this.asPageFields(), identity, reloaded);
    this.settleEnding = this.watchEndings();
    const { found } = this.kept;
    this.reading = { fields: {}, revision: found?.revision ?? 0, epoch: found?.epoch ?? newId() };
    this.kept.restore(this.typedSlots());

    for (const type of ["input", "change"]) addEventListener(type, this.onEdit, { signal, capture: true });
    if (found?.values.length) {
      const byPerson = () => this.keepOverwrites();
      watchSilentChanges({ byPage: () => this.offerOverwritten(), byPerson }, signal);
    }
    addEventListener("pagehide", () => this.publish(), { signal });
    const stop = holder.subscribe?.((wasEdited) => {
      if (!this.writer.isSetting) this.edited([...this.slots.values()].filter(wasEdited).map(({ path }) => path));
    });
    const stopFollowing = unsubscribeAll(
      this.derivedForm?.subscribe(() => this.followFields()) ?? (() => {}),
      widgetEdited.subscribe(({ control }) => this.onEdit({ target: control })),
      widgetsChanged.subscribe((form) => {
        if (form !== this.form) return;
        this.publish();
        void this.restoreAwaited();
      }),
    );
    signal.addEventListener("abort", () => {
      stop?.();
      stopFollowing();
    });
    this.publish();
    void this.restoreAwaited();
  }

  get form(): HTMLFormElement {
    return this.bound.element;
  }

  get manifest(): FormManifest {
    return this.derivedForm?.get().manifest ?? this.options.manifest;
  }

  /** Nothing has been edited since the person pressed submit. */
  get isSubmitted(): boolean {
    return this.kept.submitted;
  }

  get offered(): Offer[] {
    return this.kept.offered;
  }

  /** The same object until something changes. */
  read = (): Reading => {
    if (this.writer.isSetting || this.listening.signal.aborted) return this.reading;
    const root = this.bound.match();
    let { fields } = this.reading;
    for (const slot of this.beingEdited ?? this.slots.values()) {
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
    // Asked only once, because a page may submit itself for each change that the write makes.
    const isTooLate = this.kept.submitted && isSentByScript(this.form);
    const written = await this.writer.write({
      isWanted: () => !isTooLate && !this.isBeingSent && (isWanted?.() ?? true),
      decide: () => {
        this.settleEnding();
        this.atSubmit = undefined;
        return decide(this.read(), false);
      },
      onWritten: (slot, write, shown) => {
        // A write is checked for a while, and the person may submit its value meanwhile.
        const { submitted } = this.kept;
        const wasSent = submitted && this.atSubmit && same(getAt(this.atSubmit, slot.path), this.writer.shown(slot));
        this.kept.noteChange(slot);
        this.kept.submitted = Boolean(wasSent);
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
    const root = this.bound.match();
    return [...this.slots.values()].map((slot) => [slot, this.bound.controlsOf(slot, root)]);
  }

  override isOnPage(name: string): boolean {
    const slot = this.slots.get(name);
    // A form library holds values that have no control, and a list may have no row.
    return !slot || this.holder !== DOM_VALUES || Boolean(slot.field.item) || this.bound.controlsOf(slot).length > 0;
  }

  controlsByPath(): [Path, Control][] {
    return this.bound.controlsByPath();
  }

  /** The page has drawn the form again, in the same element or in this other one. The draft goes on. */
  followRedraw(form = this.form): void {
    this.settleEnding();
    // After a submit, whatever the site shows is its answer.
    if (this.kept.submitted) this.leaveValuesToSite();
    this.bound.moveTo(form);
    this.writer.page.form = form;
    this.kept.followRedraw();
    this.publish();
    void this.restoreAwaited();
  }

  /** The form has been reset, or the site has taken it. */
  beginAnother(): void {
    this.kept.clear();
    this.isBeingSent = false;
    this.reading = { ...this.reading, epoch: newId() };
    this.save();
    this.events.emit({ type: "reset" });
    this.events.emit({ type: "change" });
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

  private followFields(): void {
    this.bound.updateSlots();
    this.kept.followSlots(this.typedSlots());
    this.publish();
  }

  private asPageFields(): PageFields {
    const matched = (slot: Slot) => matchedAt(this.bound.match(), slot.path);
    return {
      slots: this.slots,
      shown: (slot) => this.writer.shown(slot),
      inMarkup: (slot) => this.options.holder.inMarkup?.(slot, matched(slot)),
      controlsOf: (slot) => this.bound.controlsOf(slot),
      // Only a checked write tells whether what stands in for a hidden control follows it.
      put: (slot, value) =>
        this.hasStandIn(slot) ? same(value, this.writer.shown(slot)) : this.writer.put(slot, value),
    };
  }

  private hasStandIn(slot: Slot): boolean {
    const controls = allControls(matchedAt(this.bound.match(), slot.path)).filter((one) => !widgetOf(one));
    return Boolean(this.options.holder.isControls) && lookOfStandIn(controls) !== undefined;
  }

  private held(slot: Slot, root: Matched): unknown {
    return this.kept.heldBy(slot, this.writer.shown(slot, root));
  }

  /** Writes the kept values that the page could not take at once. They stay on offer until it has. */
  private async restoreAwaited(): Promise<void> {
    if (this.kept.awaited().length === 0) return;
    const written = await this.writer.write({
      isPageChanging: true,
      isWanted: () => this.kept.offered.length > 0,
      decide: () => this.kept.awaited().map(({ slot, value }) => ({ path: slot.path, value })),
    });
    for (const { write, taken } of written) {
      const slot = this.slots.get(nameOf(write.path));
      if (slot && taken) this.kept.noteRestored(slot);
    }
    if (!this.listening.signal.aborted) this.publish();
  }

  /** The slots that hold something that was typed, also while nothing here was listening. */
  private typedSlots(): Slot[] {
    const { holder, typedIn } = this.options;
    const root = this.bound.match();
    return [...this.slots.values()].filter((slot) => {
      if (isBlank(this.writer.shown(slot, root))) return false;
      return holder.isEdited?.(slot) || this.bound.controlsOf(slot, root).some((one) => typedIn.has(one));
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
    if (!(target instanceof Element) || !this.bound.holds(target)) return;
    if (!this.writer.caused(target, isTrusted)) this.edited(this.bound.pathsOf(target));
  };

  private edited(paths: Path[]): void {
    this.settleEnding();
    const names = paths.map(nameOf);
    const slots = [...this.slots.values()].filter(({ field }) => names.some((name) => overlaps(name, field.name)));
    for (const slot of slots) this.kept.noteChange(slot);
    // An edit of something that is no field may have changed any.
    this.beingEdited = slots.length > 0 ? slots : undefined;
    try {
      this.save();
      if (names.length === 0) this.events.emit({ type: "change" });
      for (const name of names) this.events.emit({ type: "edit", name });
    } finally {
      this.beingEdited = undefined;
    }
  }

  private watchEndings(): () => void {
    const { signal } = this.listening;
    const onAttempt = (type: string) => {
      this.kept.submitted ||= type === "submit";
      this.atSubmit = this.read().fields;
      this.publish();
    };
    const onEnded = () => this.beginAnother();
    const onSending = () => {
      // An agent that submits is told that the form has gone, whatever the site answers.
      if (this.manifest.submitPolicy === "agent_allowed") return onEnded();
      this.leaveValuesToSite();
      this.isBeingSent = true;
      this.save();
      this.sent.emit();
    };
    // The page stays where the site's answer is a download, or the person stops the browser.
    const onPerson = () => {
      this.isBeingSent = false;
    };
    for (const type of ["pointerdown", "keydown"]) addEventListener(type, onPerson, { signal, capture: true });
    addEventListener("pageshow", ({ persisted }) => persisted && this.isBeingSent && onEnded(), { signal });
    return watchEndings({ form: () => this.form, onAttempt, onEnded, onSending }, signal);
  }

  private leaveValuesToSite(): void {
    this.kept.clear();
    this.kept.submitted = true;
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
