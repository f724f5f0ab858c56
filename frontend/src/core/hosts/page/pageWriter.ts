// Every write to a page's form goes through here, so that the events which it causes are not taken for the person's.
// `put` is immediate, and for native controls only. `write` waits for the page and checks it, in a lazy part.

import { same } from "../../form/canonical";
import { getAt } from "../../form/paths";
import type { Slot } from "../../form/slots";
import { createQueue } from "../../store";
import type { Written } from "../host";
import { matchedAt } from "./match";
import { attempt } from "./widget";
import type { WritablePage, WriteRequest, Writer } from "./writablePage";
import type { CheckedWrite } from "./write/checkedWrite";

let part: typeof import("./write/checkedWrite") | undefined;

export async function loadCheckedWrite(): Promise<void> {
  part ??= await import("./write/checkedWrite");
}

export class PageWriter implements Writer {
  isSetting = false;
  private readonly enqueue = createQueue();
  private latest: CheckedWrite | undefined;

  constructor(readonly page: WritablePage) {}

  /** Must be asked about every edit of the form: one that a write did not cause is the person's, and wins over it. */
  caused(target: Element, isTrusted = false): boolean {
    return this.isSetting || (this.latest?.caused(target, isTrusted) ?? false);
  }

  /** Writes take turns. Beside its own, the result has a write that is not taken for each slot that the page emptied. */
  write(request: WriteRequest): Promise<Written[]> {
    return this.enqueue(async () => {
      const { page } = this;
      await Promise.all([loadCheckedWrite().catch(console.error), page.findWidgets?.(page.form)]);
      const writes = request.decide();
      if (!part || writes.length === 0)
        return writes.map((write) => ({ write, taken: false, held: getAt(page.read().fields, write.path) }));
      this.latest = new part.CheckedWrite(this, request, writes, this.latest);
      return this.latest.run();
    });
  }

  shown(slot: Slot, root = this.page.match()): unknown {
    const matched = matchedAt(root, slot.path);
    return matched?.secret ? undefined : this.page.holder.get(slot, matched);
  }

  /** If the form does not take all of it at once, what it held is put back. A widget, or a missing row, takes `write`. */
  put(slot: Slot, value: unknown): boolean {
    const before = this.shown(slot);
    const accepted = this.set(slot, value);
    if (!accepted && !same(before, this.shown(slot))) this.set(slot, before);
    return accepted;
  }

  asOwn<T>(change: () => T): T | undefined {
    this.isSetting = true;
    const result = attempt(change);
    this.isSetting = false;
    return result;
  }

  private set(slot: Slot, value: unknown): boolean {
    // Matched afresh, because the write before may have made the page show more controls.
    const matched = matchedAt(this.page.match(), slot.path);
    return this.asOwn(() => !matched?.secret && this.page.holder.set(slot, matched, value)) ?? false;
  }
}
