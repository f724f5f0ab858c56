// Adds the rows that a value needs, and removes those that a write had added and that it does not need.

import { nameOf } from "../../../form/paths";
import { allControls, type Control } from "../match";
import type { Writer } from "../writablePage";
import { addButtonOf, press, removeButtonOf } from "./rowButtons";
import { inAddedRow, type RowCount, type SlotWrite } from "./slotWrite";
import { isFetching, PAGE_TIMEOUT_MS, ROW_TIMEOUT_MS, until } from "./waiting";

interface Step {
  list: RowCount;
  button: HTMLElement;
  /** Names the list, and whether it gains a row or loses one. */
  key: string;
}

/** The write that the rows are for. */
export interface RowsFor {
  /** Runs something that may take the focus or scroll. */
  work(near: Element, work: () => Promise<void>): Promise<void>;
  isInUse(control: Element): boolean;
}

export class RowFitter {
  /** The keys of the steps that were tried to no effect. */
  private readonly failed = new Set<string>();

  constructor(
    private readonly writer: Writer,
    private readonly write: RowsFor,
  ) {}

  /** `undefined` if there is no button to press, so that the caller need not wait. */
  fit(one: SlotWrite, mayGoOn: () => boolean): Promise<void> | undefined {
    const next = () => (mayGoOn() && !one.isAbandoned && !one.isImpossible ? this.nextStep(one) : undefined);
    const fitFrom = async (first: Step) => {
      for (let step: Step | undefined = first; step; step = next()) {
        const present = step;
        await this.write.work(step.button, () => this.take(one, present, mayGoOn));
      }
    };
    const first = next();
    return first && fitFrom(first);
  }

  private nextStep(one: SlotWrite): Step | undefined {
    for (const list of one.lists) {
      const key = `${nameOf(list.path)} ${one.rowsOnPage(list) < list.wanted}`;
      const button = this.failed.has(key) ? undefined : this.buttonFor(one, list);
      if (button) return { list, button, key };
    }
    return undefined;
  }

  private buttonFor(one: SlotWrite, list: RowCount): HTMLElement | undefined {
    const { form } = this.writer.page;
    const matched = one.listAt(list);
    const rows = rowsOf(one, list);
    if (rows.length < list.wanted) return addButtonOf(form, list.field, matched);
    const last = rows.at(-1) ?? [];
    const isSpare = rows.length > list.wanted && last.some((control) => inAddedRow.has(control));
    return matched && isSpare && !last.some(this.write.isInUse) ? removeButtonOf(form, matched) : undefined;
  }

  private async take(one: SlotWrite, { list, button, key }: Step, mayGoOn: () => boolean): Promise<void> {
    const { page } = this.writer;
    const before = rowsOf(one, list);
    const isAdding = before.length < list.wanted;
    const isDone = () => (isAdding ? one.rowsOnPage(list) > before.length : one.rowsOnPage(list) < before.length);
    this.writer.asOwn(() => press(button));
    // A framework draws the row in a microtask.
    await undefined;
    await until(() => isDone() || page.signal.aborted, ROW_TIMEOUT_MS);
    await until(() => isDone() || !mayGoOn() || !isFetching(page.form), PAGE_TIMEOUT_MS);
    if (!isDone()) this.failed.add(key);
    if (!isDone() || !isAdding) return;
    // The new row's widgets must be known before its fields are written.
    await page.findWidgets?.(page.form);
    const rows = rowsOf(one, list);
    const known = new Set(before.flat());
    const fresh = rows.filter((controls) => !controls.some((control) => known.has(control)));
    // If the page has drawn all its rows anew, the last are the new ones.
    for (const control of fresh.slice(before.length - rows.length).flat()) inAddedRow.add(control);
  }
}

function rowsOf(one: SlotWrite, list: RowCount): Control[][] {
  return [...(one.listAt(list)?.children.values() ?? [])].map(allControls);
}
