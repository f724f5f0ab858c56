// Air Datepicker 3. Its instance can be reached only from a day of its calendar, which exists only while it is open.

import { announce } from "../../../core/hosts/page/control";
import type { Adapter, Widget } from "../../../core/hosts/page/widget";
import { datePicker, periodPicker } from "./datePicker";
import { type DateKind, dateWrittenAs, toIso } from "./isoDates";
import { looksLikeDateBox, signal, textBoxesOf } from "./unmarkedInputs";

interface AirDatepicker {
  $el: HTMLElement;
  $datepicker: HTMLElement;
  isDestroyed: boolean;
  selectedDates: Date[];
  minDate: Date | false;
  maxDate: Date | false;
  locale: { dateFormat: string | ((date: Date) => string) };
  opts: {
    range: boolean;
    multipleDates: boolean | number;
    minView: string;
    timepicker: boolean;
    onlyTimepicker: boolean;
    onRenderCell?: false | ((cell: object) => { disabled?: boolean } | undefined);
  };
  formatDate(date: Date, format: string): string;
  isDateDisabled?(date: Date): boolean;
  selectDate(date: Date, options: { updateTime: boolean }): unknown;
  clear(): unknown;
  hide(): void;
}

const pickers = new WeakMap<Element, AirDatepicker>();
const tried = new WeakSet<Element>();

function noteDrawnCalendars(): void {
  for (const calendar of document.querySelectorAll(".air-datepicker")) {
    const cell = calendar.querySelector<Element & { adpCell?: { dp: AirDatepicker } }>(".air-datepicker-cell");
    if (cell?.adpCell) pickers.set(cell.adpCell.dp.$el, cell.adpCell.dp);
  }
}

/** A picker asks which key was let go. A box that does not is spared `focus` and `blur`, on which pages validate. */
function listensToKeys(input: HTMLInputElement): boolean {
  const event = new KeyboardEvent("keyup");
  let wasAsked = false;
  const get = () => {
    wasAsked ||= event.currentTarget === input;
    return "Shift";
  };
  input.dispatchEvent(Object.defineProperty(event, "key", { get }));
  return wasAsked;
}

/** The calendar is closed again before the browser has drawn it. */
function tryToOpen(input: HTMLInputElement): void {
  if (tried.has(input) || pickers.has(input) || input.matches(":focus")) return;
  tried.add(input);
  if (!listensToKeys(input) && !looksLikeDateBox(input)) return;
  signal(input, "focus");
  noteDrawnCalendars();
  const picker = pickers.get(input);
  if (!picker) signal(input, "blur");
  picker?.hide();
  picker?.$datepicker.dispatchEvent(new Event("transitionend"));
}

function kindOf({ opts }: AirDatepicker): DateKind {
  if (opts.onlyTimepicker) return "time";
  return opts.timepicker ? "dateTime" : "date";
}

function widgetFor(input: HTMLInputElement, picker: AirDatepicker): Widget {
  const { opts } = picker;
  if (opts.range || opts.multipleDates || opts.minView !== "days") return periodPicker(input, input);
  const kind = kindOf(picker);

  function format(date: Date): string {
    const { dateFormat } = picker.locale;
    return typeof dateFormat === "function" ? dateFormat(date) : picker.formatDate(date, dateFormat);
  }

  function allows(date: Date): boolean {
    const { minDate, maxDate } = picker;
    const iso = toIso(date, kind);
    if ((minDate && iso < toIso(minDate, kind)) || (maxDate && iso > toIso(maxDate, kind))) return false;
    const cell = opts.onRenderCell ? opts.onRenderCell({ date, cellType: "day", datepicker: picker }) : undefined;
    return !cell?.disabled && !picker.isDateDisabled?.(date);
  }

  /** The picker writes its box in a timer. */
  async function whenWritten(writing: unknown): Promise<void> {
    await writing;
    announce(input, ["input"]);
  }

  return datePicker({
    control: input,
    kind,
    parts: () => (picker.$datepicker ? [picker.$datepicker] : []),
    parse(text) {
      const [selected] = picker.selectedDates;
      if (selected && format(selected) === text) return selected;
      return kind === "date" ? dateWrittenAs(text, format) : undefined;
    },
    pick: (date) => allows(date) && whenWritten(picker.selectDate(date, { updateTime: true })),
    clear: () => whenWritten(picker.clear()),
  });
}

export const adapter: Adapter = (form) => {
  noteDrawnCalendars();
  return textBoxesOf(form).flatMap((input) => {
    tryToOpen(input);
    const picker = pickers.get(input);
    return picker && !picker.isDestroyed ? widgetFor(input, picker) : [];
  });
};
