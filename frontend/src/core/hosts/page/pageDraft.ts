// A draft whose values a host's own form holds. They are read afresh whenever they matter, because a page may change
// them without any event. What the person or an agent has changed is kept in this tab, and put back after a reload.

import { same } from "../../form/canonical";
import { getAt, nameOf, setAt } from "../../form/paths";
import { type Slot, slotsOf } from "../../form/slots";
import type { FormManifest, Identity } from "../../generated/wire";
import { identityKey, newId } from "../../ids";
import type { Unsubscribe } from "../../store";
import { tabStorage } from "../../webStorage";
import { type Decide, Draft, type Reading, type Written } from "../host";
import { allControls, type Bound, boundAt, createMatcher } from "./match";
import { isBlank } from "./values";

/** Whoever has the values: the controls themselves, or a form library. It is never asked about a secret slot. */
export interface Holder {
  get(slot: Slot, bound: Bound | undefined): unknown;
  /** False if the form did not take all of it. */
  set(slot: Slot, bound: Bound | undefined, value: unknown): boolean;
  isEdited(slot: Slot, bound: Bound | undefined): boolean;
  /** For changes that come with no `input` event. `isMeant` tells which slots were edited. */
  subscribe?(listener: (isMeant: (slot: Slot) => boolean) => void): Unsubscribe;
}

interface Kept {
  epoch: string;
  revision: number;
  values: [name: string, held: { value?: unknown }][];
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
  private readonly key: string;
  private readonly slots: Map<string, Slot>;
  private readonly listening = new AbortController();
  private readonly touched = new Set<string>();
  /** A control may show a value in its own spelling. While it shows that, it holds what was written. */
  private readonly written = new Map<string, { value: unknown; shown: unknown }>();
  private readonly match: () => Bound;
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
    this.match = createMatcher(manifest, options.form, this.listening.signal);
    const found = tabStorage.get<Kept>(this.key);
    const kept = found?.submitted && !reloaded ? undefined : found;
    this.reading = { fields: {}, revision: kept?.revision ?? 0, epoch: kept?.epoch ?? newId() };
    this.restore(kept?.values ?? []);
    this.submitted = kept?.submitted ?? false;

    const { signal } = this.listening;
    for (const type of ["input", "change"]) addEventListener(type, this.hearEdit, { signal, capture: true });
    for (const type of ["reset", "submit"]) addEventListener(type, this.hearEnding, { signal, capture: true });
    addEventListener("pagehide", () => this.publish(), { signal });
    const stop = holder.subscribe?.((isMeant) => this.writing || this.edited([...this.slots.values()].filter(isMeant)));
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
    if (fields !== this.reading.fields) {
      this.reading = { ...this.reading, fields, revision: this.reading.revision + 1 };
    }
    return this.reading;
  };

  async flush(): Promise<void> {
    this.publish();
  }

  async write(_id: string, decide: Decide): Promise<Written[]> {
    this.settleEnding();
    const writes = decide(this.read(), false);
    // An earlier field often shows or hides a later one. So fields are emptied from the end, and filled from the start.
    const emptying = writes.filter(({ value }) => isBlank(value)).reverse();
    const written = [...emptying, ...writes.filter(({ value }) => !isBlank(value))].map((write) => {
      const slot = this.slots.get(nameOf(write.path));
      const taken = !slot || this.put(slot, write.value);
      return { write, taken, held: getAt(this.read().fields, write.path) };
    });
    this.publish();
    return written;
  }

  /** Each slot with its controls, as the form stands now. */
  controls(): [Slot, HTMLElement[]][] {
    const root = this.match();
    return [...this.slots.values()].map((slot) => [slot, allControls(boundAt(root, slot.path))]);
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

  private shown(slot: Slot, root: Bound): unknown {
    const bound = boundAt(root, slot.path);
    return bound?.secret ? undefined : this.options.holder.get(slot, bound);
  }

  private held(slot: Slot, root: Bound): unknown {
    const [shown, written] = [this.shown(slot, root), this.written.get(slot.field.name)];
    return written && same(written.shown, shown) ? written.value : shown;
  }

  /** Matched afresh each time, because the write before may have made the page show more controls. */
  private put(slot: Slot, value: unknown): boolean {
    const set = (to: unknown) => {
      const bound = boundAt(this.match(), slot.path);
      return !bound?.secret && this.options.holder.set(slot, bound, to);
    };
    const before = this.shown(slot, this.match());
    this.writing = true;
    try {
      if (!set(value)) {
        if (!same(before, this.shown(slot, this.match()))) set(before);
        return false;
      }
      this.written.set(slot.field.name, { value, shown: this.shown(slot, this.match()) });
      this.touched.add(slot.field.name);
      this.submitted = false;
      return true;
    } finally {
      this.writing = false;
    }
  }

  /** Catches up with what was typed while nothing here was listening. */
  private noteTyping(): void {
    const { holder, typedIn } = this.options;
    const root = this.match();
    for (const [name, slot] of this.slots) {
      const bound = boundAt(root, slot.path);
      if (bound?.secret || isBlank(this.shown(slot, root))) continue;
      if (holder.isEdited(slot, bound) || allControls(bound).some((one) => typedIn.has(one))) this.touched.add(name);
    }
  }

  /** What has been typed since the page loaded wins over what was kept. */
  private restore(values: Kept["values"]): void {
    this.noteTyping();
    const kept = new Map(values);
    for (const [name, slot] of this.slots) {
      const held = kept.get(name);
      if (held && !this.touched.has(name) && !this.dropsRows(slot, held.value)) this.put(slot, held.value);
    }
  }

  /** A row may hold an id that is no field. With one gone, the others' values would be put back beside wrong ids. */
  private dropsRows(slot: Slot, kept: unknown): boolean {
    const count = (rows: unknown) => (Array.isArray(rows) ? rows.length : 0);
    return slot.field.item?.kind === "object" && count(kept) < count(this.shown(slot, this.match()));
  }

  private hearEdit = ({ target }: Event): void => {
    const { form } = this.options;
    if (this.writing || !(target instanceof Element)) return;
    if (!form.contains(target) && (target as HTMLInputElement).form !== form) return;
    this.edited(this.controls().flatMap(([slot, controls]) => (controls.some((one) => one === target) ? slot : [])));
  };

  private edited(slots: Slot[]): void {
    this.settleEnding();
    for (const { field } of slots) this.touched.add(field.name);
    if (slots[0]) this.submitted = false;
    this.keep();
    if (!slots[0]) this.events.emit({ type: "change" });
    for (const { field } of slots) this.events.emit({ type: "edit", name: field.name });
  }

  private hearEnding = (event: Event): void => {
    if (event.target !== this.options.form) return;
    this.settleEnding();
    this.submitted ||= event.type === "submit";
    this.publish();
    this.ending = event;
    setTimeout(() => this.listening.signal.aborted || this.publish());
  };

  /** A form that has been reset or sent is another draft. */
  private settleEnding(): void {
    const { ending } = this;
    if (ending?.eventPhase !== Event.NONE) return;
    this.ending = undefined;
    if (ending.defaultPrevented) return;
    this.touched.clear();
    this.written.clear();
    this.submitted = false;
    this.reading = { ...this.reading, epoch: newId() };
    this.keep();
    this.events.emit({ type: "reset" });
  }

  private publish(): void {
    this.settleEnding();
    this.keep();
    this.events.emit({ type: "change" });
  }

  private keep(): void {
    const { fields, epoch, revision } = this.read();
    const values = [...this.slots].flatMap(([name, { path }]): Kept["values"] =>
      this.touched.has(name) ? [[name, { value: getAt(fields, path) }]] : [],
    );
    tabStorage.set(this.key, { epoch, revision, values, submitted: this.submitted } satisfies Kept);
  }
}
