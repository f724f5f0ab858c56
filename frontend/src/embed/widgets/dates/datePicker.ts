// What the date pickers have in common. Each shows a date as text in a box, in a format of the page's own.

import { announce, setNatively } from "../../../core/hosts/page/control";
import type { Widget } from "../../../core/hosts/page/widget";
import { type DateKind, fromIso, toIso } from "./isoDates";

export interface Picker extends Pick<Widget, "parts" | "isInStep" | "onChange"> {
  /** The input that the site gets. */
  control: HTMLInputElement;
  /** The box that the person sees, if that is another. */
  box?: HTMLInputElement;
  kind: DateKind;
  /** The date that the box's text stands for. */
  parse(text: string): Date | undefined;
  /** Chooses a date, unless the calendar would not let the person choose it. */
  pick(date: Date): unknown;
  clear(): unknown;
}

/** Text that is no date, such as half of one, is the value as it stands. A read-only box is no lock: it has a calendar. */
export function datePicker(picker: Picker): Widget {
  const { control, box = control, kind, parts, isInStep, onChange } = picker;
  /** Such texts that were replaced. They alone can be written, for Undo. */
  const replaced = new Set<string>();
  let last: { text: string; value: string | undefined } = { text: "", value: undefined };

  function get(): string | undefined {
    const text = box.value.trim();
    if (text === last.text) return last.value;
    const date = text ? picker.parse(text) : undefined;
    if (!date) return text || undefined;
    last = { text, value: toIso(date, kind) };
    return last.value;
  }

  return {
    control,
    element: box,
    kind,
    parts,
    isInStep,
    onChange,
    get,
    set(value) {
      if (get() === box.value.trim()) replaced.add(box.value.trim());
      if (typeof value !== "string" || !value) return picker.clear();
      const date = fromIso(value, kind) ?? picker.parse(value);
      if (date) return picker.pick(date);
      if (!replaced.has(value)) return;
      picker.clear();
      setNatively(box, "value", value);
      announce(box, ["input"]);
    },
    isLocked: () => box.matches(":disabled"),
  };
}

/** No one date stands for a range, several days or a month. Its value is the box's text, which `enter` may write. */
export function periodPicker(control: HTMLInputElement, box: HTMLInputElement, enter?: (text: string) => void): Widget {
  return {
    control,
    element: box,
    kind: "text",
    get: () => box.value || undefined,
    set: (value) => enter?.(typeof value === "string" ? value : ""),
    isLocked: () => !enter || box.matches(":disabled"),
  };
}
