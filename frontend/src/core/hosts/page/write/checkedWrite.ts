// Writes to a page, waits for it to settle, and reads back. A slot is taken only if the person sees its value and the
// site would get it. Any other is put back, so that "not taken" means that nothing changed.
//
// Fields are entered in rounds, because one field's value may make the page bring, unlock or empty another.

import { same } from "../../../form/canonical";
import { getAt, nameOf, type Write } from "../../../form/paths";
import type { Slot } from "../../../form/slots";
import { isBlank, sameFilling } from "../../../form/values";
import type { Reading, Written } from "../../host";
import { allControls, controlsOf, matchedAt } from "../match";
import { widgetOptions } from "../options";
import { attempt, isPartOf, type Widget, widgetAround } from "../widget";
import type { WriteRequest, Writer } from "../writablePage";
import { Casualties } from "./casualties";
import type { FieldWrite } from "./fieldWrite";
import { FocusGuard } from "./focusGuard";
import { RowFitter } from "./rowFitter";
import { SlotWrite } from "./slotWrite";
import {
  isFetching,
  PAGE_TIMEOUT_MS,
  pause,
  QUIET_AFTER_CHOICE_MS,
  QUIET_MS,
  until,
  WRITE_TIMEOUT_MS,
} from "./waiting";

/** Two fields may each empty the other, so a value is entered only so often. */
const MAX_ENTRIES = 4;
/** A widget that draws its options only while it is open is opened this often, to see whether one has come. */
const REOPEN_INTERVAL_MS = 800;

/** When a field was last entered. */
interface Entry {
  /** How many entries had changed the page before its round. */
  progress: number;
  time: number;
  options: unknown;
}

function hasFreshlyReadyField({ isImpossible, shortList, fields }: SlotWrite): boolean {
  const isWaiting = (field: FieldWrite) => field.entries === 0 && !field.isTaken && !field.isClaimed;
  return !isImpossible && !shortList && [...fields.values()].some((one) => isWaiting(one) && one.readiness() === "now");
}

export class CheckedWrite {
  private readonly running = new AbortController();
  private readonly reading: Reading;
  private readonly guard: FocusGuard;
  private readonly focusedAtStart = document.activeElement;
  private readonly entered = new Map<FieldWrite, Entry>();
  /** The fields whose entry has changed the page, in the order in which they did. */
  private readonly changed: FieldWrite[] = [];
  /** What each widget showed when the write ended. An editor may tell of that change much later. */
  private readonly leftShowing = new Map<Widget, unknown>();
  private readonly editedByPerson = new Set<Element>();
  private slotWrites: SlotWrite[] = [];
  private readonly casualties: Casualties;
  private readonly rows: RowFitter;
  /** The widget that is being set, or the button that has been pressed. */
  private atWork: { widget?: Widget; controlsBefore: Element[] } | undefined;
  private hasChosen = false;
  private isSubmitted = false;
  private isReset = false;
  /** The write has its result. What follows is `keepFilled`. */
  private isAnswered = false;

  constructor(
    private readonly writer: Writer,
    private readonly request: WriteRequest,
    private readonly writes: Write[],
    earlier?: CheckedWrite,
  ) {
    earlier?.running.abort();
    this.reading = writer.page.read();
    const { epoch } = this.reading;
    this.casualties = earlier?.casualties.epoch === epoch ? earlier.casualties : new Casualties(epoch);
    this.rows = new RowFitter(writer, {
      work: (near, work) => this.work(near, undefined, work),
      isInUse: (control) => this.editedByPerson.has(control) || control === document.activeElement,
    });
    const { signal } = this.running;
    this.guard = new FocusGuard(signal, (element) => this.isThief(element));
    const options = { signal, capture: true };
    for (const type of ["pointerdown", "keydown", "beforeinput"]) addEventListener(type, this.onGesture, options);
    for (const type of ["click", "dragstart"]) addEventListener(type, this.onRowGesture, options);
    for (const type of ["reset", "submit"]) addEventListener(type, this.onEnding, options);
    writer.page.signal.addEventListener("abort", () => this.running.abort(), { signal });
  }

  /** Whether an edit of this element is the write's doing. If it is the person's, they have the field from now on. */
  caused(target: Element, isTrusted: boolean): boolean {
    if (this.isAnswered && this.isOver && (isTrusted || this.leftShowing.size === 0)) return false;
    const widget = widgetAround(this.form, target);
    const field = this.isOver ? undefined : this.fields.find((one) => one.contains(target));
    if (widget && widget === this.atWork?.widget && !field?.isClaimed) return true;
    const isFocused = [target, widget?.element].some((one) => one?.contains(document.activeElement));
    const isPersons = isTrusted || isFocused || field?.isClaimed;
    if (this.isAnswered) {
      if (isPersons) this.running.abort();
      const isEcho = widget && this.leftShowing.has(widget) && same(this.leftShowing.get(widget), widget.get());
      if (widget && !isEcho) this.leftShowing.delete(widget);
      return Boolean(isEcho) && !isTrusted;
    }
    if (!isPersons) return field !== undefined;
    this.editedByPerson.add(widget?.control ?? target);
    if (field) field.isClaimed = field.isEdited = true;
    return false;
  }

  async run(): Promise<Written[]> {
    const own = this.slotWritesOf(this.writes);
    this.slotWrites = [...own, ...this.slotWritesOf(this.casualties.take(this.writes, this.reading))];
    await this.fill(this.request.isPageChanging);
    const refused = await this.putBackRefused();
    const isTaken = (one: SlotWrite) => !refused.includes(one) || this.isStuck(one);
    if (!this.slotWrites.some(isTaken)) await this.restore(this.emptiedSlots());
    for (const one of this.slotWrites) this.report(one, isTaken(one));

    const emptied = this.emptiedSlots();
    const causes = own.filter(isTaken).map(({ slot, before }) => ({ path: slot.path, value: before }));
    this.casualties.note(causes, emptied);
    const written = this.writes.map((write): Written => {
      const one = own.find((candidate) => candidate.write === write);
      return one ? { write, taken: isTaken(one), held: one.held } : { write, taken: true, held: undefined };
    });
    this.slotWrites = this.slotWrites.filter((one) => !refused.includes(one));
    for (const { widget } of this.entered.keys()) {
      const shown = attempt(() => widget?.get());
      if (widget) this.leftShowing.set(widget, shown);
    }
    this.isAnswered = true;
    void this.keepFilled();
    return [...written, ...emptied.map((write) => ({ write, taken: false, held: undefined }))];
  }

  private get form(): HTMLFormElement {
    return this.writer.page.form;
  }

  private get fields(): FieldWrite[] {
    return this.slotWrites.flatMap(({ fields }) => [...fields.values()]);
  }

  /** The form has been reset or closed, or is another user's. It is not touched again. */
  private get isOver(): boolean {
    return this.running.signal.aborted || this.writer.page.signal.aborted;
  }

  private get mayEnter(): boolean {
    return !this.isOver && !this.isSubmitted && (this.request.isWanted?.() ?? true);
  }

  private slotWritesOf(writes: Write[]): SlotWrite[] {
    return writes.flatMap((write) => {
      const slot = this.writer.page.slots().get(nameOf(write.path));
      return slot ? new SlotWrite(this.writer, slot, write, this.reading) : [];
    });
  }

  /** Enters what can be entered, and goes on for as long as the page may yet take more. */
  private async fill(isPageChanging = false): Promise<void> {
    const deadline = performance.now() + WRITE_TIMEOUT_MS;
    let waitsUntil = isPageChanging ? performance.now() + PAGE_TIMEOUT_MS : 0;
    while (this.mayEnter && performance.now() < deadline) {
      const progress = this.changed.length;
      const hasActed = await this.enterRound();
      if (this.changed.length > progress) waitsUntil = performance.now() + PAGE_TIMEOUT_MS;
      if (hasActed) await this.settle();
      else if (performance.now() < waitsUntil && this.slotWrites.some((one) => this.mayYetTake(one))) await pause();
      else break;
      this.look();
    }
  }

  private look(): void {
    if (this.isOver) return;
    for (const one of this.slotWrites) one.look();
    const focused = document.activeElement;
    if (!focused || focused === this.focusedAtStart || this.atWork) return;
    for (const field of this.fields) field.isClaimed ||= field.contains(focused);
  }

  private mayYetTake(one: SlotWrite): boolean {
    if (one.isImpossible || one.isAbandoned) return false;
    const missing = [...one.fields.values()].filter(({ isTaken }) => !isTaken);
    const isAwaited = (field: FieldWrite) => {
      const lacksOption = field.widget && field.isChoice && field.entries < MAX_ENTRIES;
      return !field.isClaimed && (field.readiness() === "later" || lacksOption);
    };
    // A list with no rows may come with its section. One that has rows and no button will not get one.
    const { shortList } = one;
    if (shortList) return one.rowsOnPage(shortList) === 0;
    return missing.length > 0 && missing.every(isAwaited);
  }

  /** Whether anything was done to the page. It waits only for widgets and rows. */
  private async enterRound(): Promise<boolean> {
    const progress = this.changed.length;
    // An earlier field often shows or hides a later one. So fields are emptied from the end, and filled from the start.
    const order = [...this.writer.page.slots().values()];
    const inOrder = this.slotWrites.toSorted((one, other) => order.indexOf(one.slot) - order.indexOf(other.slot));
    const emptying = inOrder.filter(({ write }) => isBlank(write.value)).reverse();
    let hasActed = false;
    for (const one of [...emptying, ...inOrder.filter((other) => !emptying.includes(other))]) {
      if (one.isImpossible || one.isAbandoned) continue;
      const fitting = this.rows.fit(one, () => this.mayEnter);
      hasActed ||= fitting !== undefined;
      if (fitting) await fitting;
      if (one.shortList || one.isImpossible) continue;
      const fields = [...one.fields.values()];
      for (const field of emptying.includes(one) ? fields.reverse() : fields) {
        if (!this.mayEnter) return hasActed;
        const entering = this.enter(field, progress);
        hasActed ||= entering !== false;
        if (typeof entering !== "boolean") await entering;
      }
      // Its rows have their ids before anything reads them, and a reload during the wait finds it kept.
      if (fields.some(({ entries }) => entries > 0)) this.report(one, true);
    }
    return hasActed;
  }

  /** False if there is nothing to try just now. `progress` is the number of changes before this round. */
  private enter(field: FieldWrite, progress: number): boolean | Promise<void> {
    if (field.isTaken || field.isClaimed || field.readiness() !== "now") return false;
    const { widget } = field;
    const last = this.entered.get(field);
    const options = widget && widgetOptions(widget);
    if (last && !this.isWorthRepeating(field, last, options)) return field.enterRespelled();
    this.entered.set(field, { progress, time: performance.now(), options });
    const note = () => {
      if (this.isOver) return;
      field.look();
      if (field.isAsBefore()) return;
      this.changed.push(field);
      this.hasChosen ||= field.isChoice;
    };
    if (widget) return this.enterWidget(field, widget).then(note);
    field.enter();
    note();
    return true;
  }

  /** A widget cannot be stopped half way, so what it enters after a reset is taken out again. */
  private enterWidget(field: FieldWrite, widget: Widget): Promise<void> {
    return this.work(widget.element, widget, async () => {
      await field.enter();
      if (this.isReset && !this.writer.page.signal.aborted) await field.putBack();
    });
  }

  /** Another field's value may have made the page empty this one, or give its widget the option. */
  private isWorthRepeating(field: FieldWrite, last: Entry, options: unknown): boolean {
    if (field.entries >= MAX_ENTRIES) return false;
    const hasOtherChanged = this.changed.slice(last.progress).some((other) => other !== field);
    if (hasOtherChanged && (field.isChoice || isBlank(field.held) || field.isAsBefore())) return true;
    if (!field.widget || !field.isChoice) return false;
    const hidesOptions = !options || field.widget.loadOptions !== undefined;
    const isPageChanging = this.request.isPageChanging || this.changed.some((other) => other !== field);
    const isDue = hidesOptions && performance.now() - last.time > REOPEN_INTERVAL_MS;
    return Boolean(isPageChanging) && (isDue || !same(options, last.options));
  }

  private async work(near: Element, widget: Widget | undefined, work: () => Promise<unknown>): Promise<void> {
    this.atWork = { widget, controlsBefore: controlsOf(this.form) };
    await this.guard.lend(near, work);
    this.atWork = undefined;
    this.look();
  }

  /** Waits until the page has been quiet for a while, and has done any fetching that it shows. */
  private async settle(): Promise<void> {
    const quietMs = this.hasChosen ? QUIET_AFTER_CHOICE_MS : QUIET_MS;
    const deadline = performance.now() + PAGE_TIMEOUT_MS;
    let last: unknown;
    let quietSince = 0;
    const isQuiet = () => {
      this.look();
      const now = this.fields.map(({ held }) => held ?? null);
      const isFetchingNow = this.changed.length > 0 && isFetching(this.form);
      if (!same(now, last) || isFetchingNow) quietSince = performance.now();
      last = now;
      // A field that has just become ready need not wait for the others to be confirmed.
      const hasReadyField = this.mayEnter && this.slotWrites.some(hasFreshlyReadyField);
      return (hasReadyField && !isFetchingNow) || performance.now() - quietSince >= quietMs;
    };
    await undefined;
    await until(() => this.isOver || this.isSubmitted || isQuiet(), deadline - performance.now());
    if (this.mayEnter) await this.writer.page.findWidgets?.(this.form);
  }

  /** Putting one slot back may make the page empty another, which is then not taken either. */
  private async putBackRefused(): Promise<SlotWrite[]> {
    const refused: SlotWrite[] = [];
    for (;;) {
      this.look();
      const more = this.slotWrites.filter((one) => !one.isTaken && !refused.includes(one));
      refused.push(...more);
      if (more.length === 0 || this.isOver) return refused;
      if (await this.putBack(more)) {
        await pause(QUIET_MS);
        // A dependent field can have its old value only once the page has answered the field that it depends on.
        const isBack = () => more.every(({ fields }) => [...fields.values()].every((field) => field.isAsBefore()));
        const isReady = () =>
          more.every(({ fields }) => [...fields.values()].every((one) => one.readiness(one.before) !== "later"));
        const isAllRefused = refused.length === this.slotWrites.length;
        if (isAllRefused && !isBack()) await until(() => this.isOver || isReady(), PAGE_TIMEOUT_MS);
        if (!isBack() && (await this.putBack(more))) await pause(QUIET_MS);
      }
    }
  }

  /** Whether anything had to be put back. */
  private async putBack(slotWrites: SlotWrite[]): Promise<boolean> {
    let hasActed = false;
    for (const one of slotWrites.filter(({ isAbandoned }) => !isAbandoned)) {
      const [back] = this.slotWritesOf([{ path: one.slot.path, value: one.before }]);
      // The rows come back first, or go last, so that no value is left in a row that cannot be removed.
      if (back?.shortList) await this.rows.fit(back, () => !this.isOver);
      for (const field of one.fields.values()) {
        if (this.isOver) return hasActed;
        hasActed ||= !field.isAsBefore();
        const { widget } = field;
        if (widget) await this.work(widget.element, widget, async () => field.putBack());
        else field.putBack();
      }
      if (back) await this.rows.fit(back, () => !this.isOver);
    }
    return hasActed;
  }

  /** The write has changed a slot that cannot be put back. The receipt then says what it holds, and offers Undo. */
  private isStuck(one: SlotWrite): boolean {
    const isLeftChanged = (field: FieldWrite) => {
      if (sameFilling(field.held, field.before)) return false;
      // The person has taken a widget over half way, and what had been entered by then stays.
      if (field.widget && field.isEdited && field.entries > 0) return true;
      if (!this.changed.includes(field)) return false;
      if (field.isEdited) return field.isTaken && one.fields.size > 1;
      return field.isTaken || (!isBlank(field.held) && field.readiness(field.before) === "now");
    };
    return [...one.fields.values()].some(isLeftChanged);
  }

  private report(one: SlotWrite, isTaken: boolean): void {
    const { writer, request, reading } = this;
    if (this.isOver || one.isAbandoned) return;
    if (!isTaken && ![...one.fields.values()].some(({ entries }) => entries > 0)) return;
    const write = isTaken ? one.write : { ...one.write, rows: one.write.rows && reading.rows };
    request.onWritten?.(one.slot, write, writer.shown(one.slot));
  }

  /** The other slots that the page has emptied meanwhile, each with the value that it had. */
  private emptiedSlots(): Write[] {
    const { writer, reading } = this;
    if (this.isOver || this.changed.length === 0) return [];
    const isEmptied = (slot: Slot) => {
      if (isBlank(getAt(reading.fields, slot.path)) || !isBlank(writer.shown(slot))) return false;
      const controls = allControls(matchedAt(writer.page.match(), slot.path));
      const isWritten = this.slotWrites.some((one) => same(one.slot.path, slot.path));
      return !isWritten && !controls.some((control) => this.editedByPerson.has(control));
    };
    const slots = [...writer.page.slots().values()].filter(isEmptied);
    return slots.map(({ path }) => ({ path, value: getAt(reading.fields, path) }));
  }

  /** Nothing was taken, so what the page emptied on the way is filled again. */
  private async restore(writes: Write[]): Promise<void> {
    if (writes.length === 0) return;
    const { slotWrites } = this;
    this.slotWrites = this.slotWritesOf(writes);
    await this.fill(true);
    this.slotWrites = slotWrites;
  }

  /** A slow answer to a choice may still replace a field that was reported as filled. That field is filled again. */
  private async keepFilled(): Promise<void> {
    const deadline = performance.now() + PAGE_TIMEOUT_MS;
    while (this.hasChosen && this.changed.length > 1 && this.mayEnter && performance.now() < deadline) {
      await pause(QUIET_MS);
      this.look();
      for (const field of this.fields) {
        const isLost = field.entries > 0 && field.entries < MAX_ENTRIES && !field.isTaken && isBlank(field.held);
        if (!this.mayEnter || !isLost || field.isClaimed || field.readiness() !== "now") continue;
        const { widget } = field;
        if (widget) await this.enterWidget(field, widget);
        else field.enter();
      }
    }
    this.running.abort();
  }

  private isThief(element: Element): boolean {
    const { atWork } = this;
    if (this.writer.isSetting) return true;
    if (this.isAnswered && !atWork) return false;
    const widgets = [atWork?.widget, ...[...this.entered.keys()].map(({ widget }) => widget)];
    if (widgets.some((widget) => widget && isPartOf(widget, element))) return true;
    // A list of options may be drawn anywhere, and a new row may have `autofocus`.
    const isKnown = element.localName === "codraft-dock" || atWork?.controlsBefore.some((one) => one.contains(element));
    return atWork !== undefined && !isKnown;
  }

  private onGesture = ({ target, isTrusted }: Event): void => {
    if (!isTrusted || !(target instanceof Element)) return;
    // Whatever happens to the form from now on may be the person's doing.
    if (this.isAnswered && this.form.contains(target)) this.running.abort();
    for (const field of this.fields.filter((one) => one.contains(target))) {
      if (!field.isClaimed) field.look();
      field.isClaimed = true;
    }
    // A button, or a widget that has no control, may change any field with no event. What has been taken stands.
    const isUnknown = !target.matches("input, select, textarea") && !widgetAround(this.form, target);
    if (!isUnknown || !this.form.contains(target)) return;
    for (const field of this.fields.filter(({ entries }) => entries > 0)) {
      field.look();
      if (field.isTaken) field.isClaimed = field.isEdited = true;
    }
  };

  private onRowGesture = ({ target, isTrusted, type }: Event): void => {
    if (!isTrusted || !(target instanceof Element) || !this.form.contains(target)) return;
    const mayMoveRows = type === "dragstart" || target.closest("button, a, [role=button], [type=button]");
    if (!mayMoveRows || widgetAround(this.form, target)) return;
    for (const one of this.slotWrites) if (one.slot.field.item?.kind === "object" || one.lists[0]) one.abandon();
  };

  private onEnding = ({ target, type }: Event): void => {
    if (target !== this.form) return;
    this.look();
    this.isSubmitted = true;
    this.isReset = type === "reset";
    if (this.isReset) this.running.abort();
  };
}
