// The date and time fields of MUI X. Each part of the date is a spinbutton, and a hidden input takes the whole as text.

import { announce, setNatively } from "../../../core/hosts/page/control";
import type { Adapter, Widget } from "../../../core/hosts/page/widget";
import { until } from "../aria/gestures";
import { isReadOnly, onMarkupChange } from "../aria/markup";
import { type DateKind, fromIso, toIso } from "../dates/isoDates";
import { formatDate } from "./datePattern";

/** The token of a date pattern that a part stands for, by its greatest value. Any other such value is a month's last day. */
const TOKENS: Record<string, string> = { 9999: "YYYY", 99: "YY", 59: "mm", 23: "HH", 12: "MM", 7: "", 6: "", 1: "A" };
/** The marks of direction that the field puts around its parts. */
const INVISIBLE = /[\u200e\u2066-\u2069]/g;

function tokensOf(sections: Element[]): string[] {
  const tokens = sections.map((section) => TOKENS[section.getAttribute("aria-valuemax") ?? ""] ?? "DD");
  return tokens.map((token, at) => {
    if (token === "MM" && tokens[at + 1] === "mm") return "hh";
    return token === "mm" && tokens[at - 1] === "mm" ? "ss" : token;
  });
}

function kindOf(tokens: string[]): DateKind | undefined {
  const hasDay = ["YY", "MM", "DD"].every((part) => tokens.some((token) => token.startsWith(part)));
  const hasTime = tokens.includes("mm");
  // A range has each part twice.
  if (new Set(tokens).size < tokens.length || tokens.includes("")) return undefined;
  if (hasDay) return hasTime ? "dateTime" : "date";
  return hasTime ? "time" : undefined;
}

function textOf(element: Element | null | undefined): string {
  return element?.textContent?.replace(INVISIBLE, "") ?? "";
}

function widgetFor(element: HTMLElement, input: HTMLInputElement): Widget {
  const sections = () => [...element.querySelectorAll("[role=spinbutton]")];
  const tokens = tokensOf(sections());
  const kind = kindOf(tokens);

  /** Half a date is the value as it stands. */
  function get(): string | undefined {
    if (!input.value) return undefined;
    const numbers = sections().map((section) => Number(section.getAttribute("aria-valuenow") ?? Number.NaN));
    const part = (token: string) => numbers[tokens.indexOf(token)];
    const year = part("YYYY") ?? 2000 + (part("YY") ?? 0);
    const hour = part("HH") ?? ((part("hh") ?? 0) % 12) + 12 * (part("A") ?? 0);
    const day = part("DD") ?? 1;
    const date = new Date(year, (part("MM") ?? 1) - 1, day, hour, part("mm") ?? 0, part("ss") ?? 0);
    return kind && year >= 1000 && date.getDate() === day ? toIso(date, kind) : input.value.replace(INVISIBLE, "");
  }

  /** The field does not show whether it wants leading zeros, or a month's name in full, so each spelling is offered. */
  function patterns(): Set<string> {
    const spell = (month: string, isPadded: boolean) =>
      sections().map((section, at) => {
        const token = tokens[at] ?? "";
        const isName = token === "MM" && /\p{L}{3}/u.test(textOf(section));
        const bare = isPadded || !/^(MM|DD|HH|hh)$/.test(token) ? token : token.charAt(0);
        return `[${textOf(section.previousElementSibling)}]${isName ? month : bare}[${textOf(section.nextElementSibling)}]`;
      });
    return new Set(
      ["MMMM", "MMM"].flatMap((month) => [true, false].map((isPadded) => spell(month, isPadded).join(""))),
    );
  }

  async function set(value: unknown): Promise<void> {
    const date = kind && typeof value === "string" ? fromIso(value, kind) : undefined;
    if (!kind || (value && !date)) return;
    const wanted = date && toIso(date, kind);
    for (const text of date ? [...patterns()].map((pattern) => formatDate(date, pattern)) : [""]) {
      setNatively(input, "value", text);
      announce(input);
      if (await until(() => get() === wanted)) return;
    }
  }

  return {
    control: input,
    element,
    kind: kind ?? "text",
    get,
    set,
    isLocked: () => sections().every(isReadOnly),
    onChange: onMarkupChange(element, get),
  };
}

export const adapter: Adapter = (form) =>
  [...form.querySelectorAll<HTMLElement>(".MuiPickersInputBase-root")].flatMap((element) => {
    const input = element.querySelector("input");
    return input ? widgetFor(element, input) : [];
  });
