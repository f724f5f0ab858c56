// Writes to a page, waits for it to settle, and reads back. What the page has not taken is put back.

import { nameOf, type Write } from "../../../form/paths";
import type { Slot } from "../../../form/slots";
import { isBlank, sameFilling } from "../../../form/values";
import type { Written } from "../../host";
import { chosenValues } from "../domValues";
import { matchedAt } from "../match";
import { optionField, valueOfOption, widgetOptions } from "../options";
import { textOf } from "../values";
import { widgetOf, widgetsIn } from "../widget";
import type { WriteRequest, Writer } from "../writablePage";
import { movesHalfTyped } from "./movesHalfTyped";

export async function loadOptionsIn(form: HTMLFormElement): Promise<void> {
  for (const widget of widgetsIn(form)) await widget.loadOptions?.();
}

export class CheckedWrite {
  private isRunning = true;

  constructor(
    private readonly writer: Writer,
    private readonly request: WriteRequest,
    private readonly writes: Write[],
    _earlier?: CheckedWrite,
  ) {}

  isPending(_slot: Slot): boolean {
    return false;
  }

  caused(_target: Element, isTrusted: boolean): boolean {
    return this.isRunning && !isTrusted;
  }

  async run(): Promise<Written[]> {
    const { writer } = this;
    const emptying = this.writes.filter(({ value }) => isBlank(value)).reverse();
    const written: Written[] = [];
    for (const write of [...emptying, ...this.writes.filter(({ value }) => !isBlank(value))]) {
      const slot = writer.page.slots().get(nameOf(write.path));
      const taken = !slot || (!movesHalfTyped(writer.page, write) && (await this.enter(slot, write.value)));
      const held = slot && writer.shown(slot);
      if (slot && taken) this.request.onTaken(slot, write, held);
      written.push({ write, taken, held });
    }
    this.isRunning = false;
    return written;
  }

  private async enter(slot: Slot, value: unknown): Promise<boolean> {
    const { writer } = this;
    const [control] = matchedAt(writer.page.match(), slot.path)?.controls ?? [];
    const widget = writer.page.holder.isControls && control && widgetOf(control);
    if (!widget) return writer.put(slot, value);
    if (widget.isLocked?.()) return false;
    const before = widget.get();
    const texts = chosenValues(slot.field, value).map(
      (one) =>
        widgetOptions(widget)?.find((option) => valueOfOption(optionField(slot.field), option) === one)?.label ??
        textOf(one),
    );
    const wanted = widget.kind === "boolean" ? value === true : widget.kind === "choices" ? texts : texts[0];
    await writer.asOwn(() => widget.set(wanted));
    await new Promise((resolve) => setTimeout(resolve, 100));
    if (sameFilling(widget.get(), wanted) && widget.isInStep?.() !== false) return true;
    await writer.asOwn(() => widget.set(before));
    return false;
  }
}
