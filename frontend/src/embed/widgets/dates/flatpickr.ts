// flatpickr. With `altInput`, and on a phone, the person sees a box of its making, and the site gets the hidden first one.

import type { Adapter, Widget } from "../../../core/hosts/page/widget";
import { datePicker, periodPicker } from "./datePicker";
import { type DateKind, fromIso, parseStrictly } from "./isoDates";

interface Flatpickr {
  input: HTMLInputElement;
  altInput?: HTMLInputElement;
  mobileInput?: HTMLInputElement;
  calendarContainer?: HTMLElement;
  selectedDates: Date[];
  loadedPlugins: string[];
  config: {
    mode: string;
    enableTime: boolean;
    noCalendar: boolean;
    dateFormat: string;
    altFormat: string;
    clickOpens: boolean;
    wrap: boolean;
    minTime?: Date;
    maxTime?: Date;
    errorHandler(error: Error): void;
  };
  isEnabled(date: Date, ignoresTime: boolean): boolean;
  setDate(date: Date | string, tellsPage: boolean, format?: string): void;
  clear(): void;
  formatDate(date: Date, format: string): string;
  parseDate(text: string, format: string): Date | undefined;
}

function kindOf({ config }: Flatpickr): DateKind {
  if (config.noCalendar) return "time";
  return config.enableTime ? "dateTime" : "date";
}

function minutesOf(date: Date): number {
  return date.getHours() * 60 + date.getMinutes();
}

function widgetFor(picker: Flatpickr): Widget {
  const { input, config, mobileInput, altInput, calendarContainer } = picker;
  const box = mobileInput ?? altInput ?? input;
  const shownFormat = altInput ? config.altFormat : config.dateFormat;
  const isOfPeriods = picker.loadedPlugins.some((name) => ["range", "monthSelect", "weekSelect"].includes(name));
  if (config.mode === "range" || config.mode === "multiple" || isOfPeriods) {
    return periodPicker(input, box, (text) => picker.setDate(text, true, shownFormat));
  }
  const kind = kindOf(picker);
  const format = (date: Date) => picker.formatDate(date, shownFormat);

  /** The parser would report each half-typed date to the page. */
  function parseQuietly(text: string): Date | undefined {
    const { errorHandler } = config;
    config.errorHandler = () => {};
    try {
      return picker.parseDate(text, shownFormat);
    } finally {
      config.errorHandler = errorHandler;
    }
  }

  function parse(text: string): Date | undefined {
    if (mobileInput) return fromIso(text, kind);
    const [selected] = picker.selectedDates;
    return selected && format(selected) === text ? selected : parseStrictly(text, parseQuietly, format);
  }

  function allows(date: Date): boolean {
    const { minTime, maxTime } = config;
    const isEarly = minTime && minutesOf(date) < minutesOf(minTime);
    const isLate = maxTime && minutesOf(date) > minutesOf(maxTime);
    return picker.isEnabled(date, kind === "date") && (kind === "date" || !(isEarly || isLate));
  }

  const widget = datePicker({
    control: input,
    box,
    kind,
    parts: () => (calendarContainer ? [calendarContainer] : []),
    parse,
    pick: (date) => allows(date) && picker.setDate(date, true),
    clear: () => picker.clear(),
    isInStep() {
      const date = parse(box.value.trim());
      return box === input || input.value === (date ? picker.formatDate(date, config.dateFormat) : "");
    },
  });
  // A read-only box whose calendar does not open is how a page locks this picker.
  const isShut = () => box.readOnly && !config.clickOpens && !config.wrap;
  return { ...widget, isLocked: () => box.matches(":disabled") || input.disabled || isShut() };
}

export const adapter: Adapter = (form) =>
  [...form.querySelectorAll(".flatpickr-input")].flatMap((input) => {
    // With `wrap`, the instance is on an element around the input.
    for (let holder: Element | null = input; holder; holder = holder.parentElement) {
      const picker = (holder as { _flatpickr?: Flatpickr })._flatpickr;
      if (picker?.input === input && input instanceof HTMLInputElement) return widgetFor(picker);
    }
    return [];
  });
