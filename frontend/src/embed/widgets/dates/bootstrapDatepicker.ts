// bootstrap-datepicker. Inside, it keeps a day as its midnight in UTC.

import { announce } from "../../../core/hosts/page/control";
import type { Adapter, Widget } from "../../../core/hosts/page/widget";
import { type JQuery, jQueryData } from "../jquery";
import { datePicker, periodPicker } from "./datePicker";
import { parseStrictly } from "./isoDates";

interface Formats {
  formatDate(utc: Date, format: unknown, language: string): string;
  parseDate(text: string, format: unknown, language: string, assumeNearbyYear: unknown): Date | undefined;
}

interface Datepicker {
  element: JQuery & { datepicker: { DPGlobal: Formats } };
  inputField?: JQuery;
  picker: JQuery;
  o: {
    format: unknown;
    language: string;
    assumeNearbyYear: unknown;
    multidate: unknown;
    minViewMode: number;
    beforeShowDay(date: Date): boolean | string | { enabled?: boolean } | undefined;
  };
  dateWithinRange(utc: Date): boolean;
  dateIsDisabled(utc: Date): boolean;
  setDate(date: Date): void;
  clearDates(): void;
  /** Reads the box. */
  update(): void;
}

function inUtc(date: Date): Date {
  return new Date(Date.UTC(date.getFullYear(), date.getMonth(), date.getDate()));
}

function widgetFor(input: HTMLInputElement, picker: Datepicker): Widget {
  if (picker.o.multidate || picker.o.minViewMode > 0) {
    return periodPicker(input, input, (text) => {
      input.value = text;
      picker.update();
      announce(input);
    });
  }
  const formats = picker.element.datepicker.DPGlobal;
  const format = (date: Date) => formats.formatDate(inUtc(date), picker.o.format, picker.o.language);

  function parse(text: string): Date | undefined {
    const utc = formats.parseDate(text, picker.o.format, picker.o.language, picker.o.assumeNearbyYear);
    return utc && new Date(utc.getUTCFullYear(), utc.getUTCMonth(), utc.getUTCDate());
  }

  function allows(date: Date): boolean {
    const verdict = picker.o.beforeShowDay(date);
    const isRefused = verdict === false || (typeof verdict === "object" && verdict?.enabled === false);
    return !isRefused && picker.dateWithinRange(inUtc(date)) && !picker.dateIsDisabled(inUtc(date));
  }

  return datePicker({
    control: input,
    kind: "date",
    parts: () => (picker.picker[0] ? [picker.picker[0]] : []),
    parse: (text) => parseStrictly(text, parse, format),
    pick(date) {
      if (!allows(date)) return;
      picker.setDate(date);
      announce(input);
    },
    clear() {
      picker.clearDates();
      announce(input);
    },
    onChange: (listener) => picker.inputField?.on("change", listener),
  });
}

/** A picker that is declared in the markup is otherwise made when its box first gets the focus. */
function startDeclared(form: HTMLFormElement): void {
  const { jQuery } = window as { jQuery?: (element: Element) => { datepicker?(): void } };
  for (const element of form.querySelectorAll("[data-provide=datepicker]")) {
    if (!jQueryData(element, "datepicker")) jQuery?.(element).datepicker?.();
  }
}

export const adapter: Adapter = (form) => {
  startDeclared(form);
  return [...form.querySelectorAll("input")].flatMap((input) => {
    // A picker with a button beside its box is on the element around both.
    const holders = [input, input.closest(".date") ?? input];
    const picker = holders
      .map((one) => jQueryData<Datepicker>(one, "datepicker"))
      .find((one) => one?.inputField?.[0] === input);
    return picker ? widgetFor(input, picker) : [];
  });
};
