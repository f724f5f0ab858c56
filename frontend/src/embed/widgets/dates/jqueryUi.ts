// The datepicker of jQuery UI.

import { announce } from "../../../core/hosts/page/control";
import type { Adapter, Widget } from "../../../core/hosts/page/widget";
import { type JQuery, jQueryData } from "../jquery";
import { datePicker } from "./datePicker";
import { parseStrictly } from "./isoDates";

interface Dollar {
  (selector: unknown): { val(text: string): unknown };
  datepicker?: Manager;
}

interface Instance {
  input: JQuery & { constructor: Dollar };
  dpDiv: JQuery;
}

/** `$.datepicker`. Its public methods cannot tell whether a day may be chosen. */
interface Manager {
  _curInst: Instance | null;
  formatDate(format: string, date: Date, names: unknown): string;
  parseDate(format: string, text: string, names: unknown): Date | null;
  _get<Setting>(instance: Instance, name: string): Setting;
  _getFormatConfig(instance: Instance): unknown;
  _isInRange(instance: Instance, date: Date): boolean;
  _setDateDatepicker(input: HTMLInputElement, date: Date | null): void;
}

type Hook = ((this: HTMLInputElement, ...given: unknown[]) => unknown[]) | null;

function widgetFor(input: HTMLInputElement, instance: Instance, manager: Manager): Widget {
  const dateFormat = () => manager._get<string>(instance, "dateFormat");
  const format = (date: Date) => manager.formatDate(dateFormat(), date, manager._getFormatConfig(instance));
  const parse = (text: string) => manager.parseDate(dateFormat(), text, manager._getFormatConfig(instance));
  const allows = (date: Date) => {
    const [isSelectable] = manager._get<Hook>(instance, "beforeShowDay")?.call(input, date) ?? [true];
    return isSelectable && manager._isInRange(instance, date);
  };

  function enter(date: Date | null): void {
    manager._setDateDatepicker(input, date);
    const altField = manager._get<string>(instance, "altField");
    if (!date && altField) instance.input.constructor(altField).val("");
    manager._get<Hook>(instance, "onSelect")?.call(input, input.value, instance);
    announce(input);
  }

  return datePicker({
    control: input,
    kind: "date",
    // All the page's pickers share one calendar, which belongs to the one that has it open.
    parts: () => (manager._curInst === instance && instance.dpDiv[0] ? [instance.dpDiv[0]] : []),
    parse: (text) => parseStrictly(text, parse, format),
    pick: (date) => allows(date) && enter(date),
    clear: () => enter(null),
    onChange(listener) {
      instance.input.on("change", listener);
      // A page's `onSelect` takes the place of `change`.
      const afterChoice = () => manager._curInst === instance && setTimeout(listener);
      instance.dpDiv[0]?.addEventListener("click", afterChoice, { capture: true });
    },
  });
}

export const adapter: Adapter = (form) =>
  [...form.querySelectorAll<HTMLInputElement>("input.hasDatepicker")].flatMap((input) => {
    const instance = jQueryData<Instance>(input, "datepicker");
    const manager = instance?.input?.constructor.datepicker;
    return manager ? widgetFor(input, instance, manager) : [];
  });
