// Pikaday. Its instance shows only in the `change` event that it sends, so a day is chosen in its calendar, unseen.

import { announce } from "../../../core/hosts/page/control";
import type { Adapter, Widget } from "../../../core/hosts/page/widget";
import { withoutFocusing } from "../withoutFocusing";
import { datePicker } from "./datePicker";
import { dateWrittenAs } from "./isoDates";
import { looksLikeDateBox, signal, textBoxesOf } from "./unmarkedInputs";

interface Pikaday {
  getDate(): Date | null;
  setDate(date: null): void;
  toString(): string;
}

/** Pikaday closes its calendar 50 ms after its box has lost the focus. */
const CLOSING_MS = 60;

const widgets = new WeakMap<Element, Widget>();
const claimed = new WeakSet<Element>();
/** How many calendars the page had when an input was last tried. */
const tried = new WeakMap<Element, number>();
const closing = new WeakMap<Element, Promise<void>>();

function calendars(): HTMLElement[] {
  return [...document.querySelectorAll<HTMLElement>(".pika-single.is-bound")];
}

function isOpen(calendar: Element): boolean {
  return !calendar.classList.contains("is-hidden");
}

/** Opens the input's calendar, if it has one, for as long as `act` takes. The person neither sees it nor loses the focus. */
function withCalendar(input: HTMLInputElement, act: (calendar: HTMLElement) => void): Promise<void> {
  return withoutFocusing([input], async () => {
    const closed = calendars().filter((one) => !isOpen(one));
    const label = input.getAttribute("aria-label");
    signal(input, "click");
    const calendar = closed.find(isOpen);
    if (!calendar) return;
    calendar.style.visibility = "hidden";
    act(calendar);
    // An open calendar gives its box a hint about arrow keys for a name.
    if (label === null) input.removeAttribute("aria-label");
    else input.setAttribute("aria-label", label);
    signal(input, "blur");
    await new Promise((go) => setTimeout(go, CLOSING_MS));
    calendar.style.visibility = "";
  });
}

function dateOf({ dataset }: HTMLElement): Date {
  return new Date(Number(dataset.pikaYear), Number(dataset.pikaMonth), Number(dataset.pikaDay));
}

/** The calendar's own list of years holds only the nearest. */
function turnTo(calendar: HTMLElement, unit: "year" | "month", value: number): void {
  const select = calendar.querySelector<HTMLSelectElement>(`.pika-select-${unit}`);
  select?.add(new Option("", String(value), true, true));
  select?.dispatchEvent(new Event("change", { bubbles: true }));
}

function pressDay(calendar: HTMLElement, date: Date): void {
  turnTo(calendar, "year", date.getFullYear());
  turnTo(calendar, "month", date.getMonth());
  const days = [...calendar.querySelectorAll<HTMLElement>("td:not(.is-disabled) > .pika-day")];
  const day = days.find((one) => dateOf(one).getTime() === date.getTime());
  day?.dispatchEvent(new MouseEvent("mousedown", { bubbles: true, cancelable: true }));
}

function widgetFor(input: HTMLInputElement, calendar: HTMLElement): Widget {
  const selected = calendar.querySelector<HTMLElement>(".is-selected > .pika-day");
  const first = { text: input.value.trim(), date: selected ? dateOf(selected) : undefined };
  let instance: Pikaday | undefined;
  const noteInstance = (event: Event & { firedBy?: Pikaday }) => {
    if (event.target === input) instance = event.firedBy ?? instance;
  };
  input.addEventListener("change", noteInstance);

  /** `toString` writes the chosen date, so it is asked of a copy that has chosen another. */
  const format = (date: Date) => String(Object.create(instance ?? null, { _d: { value: date } }));

  return datePicker({
    control: input,
    kind: "date",
    parts: () => [calendar],
    parse(text) {
      if (!instance) return text === first.text ? first.date : undefined;
      const date = instance.getDate();
      return date && instance.toString() === text ? date : dateWrittenAs(text, format);
    },
    async pick(date) {
      await closing.get(input);
      const before = input.value;
      await withCalendar(input, () => pressDay(calendar, date));
      if (input.value !== before) announce(input, ["input"]);
    },
    clear() {
      if (instance) instance.setDate(null);
      else input.value = "";
      announce(input, ["input"]);
    },
    onChange: (listener) => input.addEventListener("change", listener),
  });
}

export const adapter: Adapter = (form) => {
  const boxes = textBoxesOf(form);
  for (const input of [...boxes.filter(looksLikeDateBox), ...boxes]) {
    if (calendars().every((calendar) => claimed.has(calendar))) break;
    if (widgets.has(input) || tried.get(input) === calendars().length || input.matches(":focus")) continue;
    tried.set(input, calendars().length);
    const closed = withCalendar(input, (calendar) => {
      claimed.add(calendar);
      widgets.set(input, widgetFor(input, calendar));
    });
    closing.set(input, closed);
  }
  return boxes.flatMap((input) => widgets.get(input) ?? []);
};
