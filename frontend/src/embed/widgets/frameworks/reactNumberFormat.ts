// react-number-format. It would take the point of "1234.5" for a thousands separator where decimals have a comma, and
// it takes the focus at each change, to place its caret.

import { type } from "../../../core/hosts/page/control";
import type { Adapter, Widget } from "../../../core/hosts/page/widget";
import { pause } from "../aria/gestures";
import { keepingFocus } from "../aria/keepFocus";
import { componentsAround } from "./reactComponents";

/** The library places its caret a second time, in a timer. */
const CARET_MS = 20;
const NUMBER = /^-?\d*\.?\d+$/;

function enterText(input: HTMLInputElement, text: string): Promise<void> {
  return keepingFocus(async () => {
    type(input, text);
    await pause(CARET_MS);
  });
}

function numeric(
  input: HTMLInputElement,
  { prefix = "", suffix = "", decimalSeparator = "." }: Record<string, unknown>,
): Widget {
  const separator = String(decimalSeparator);
  return {
    control: input,
    element: input,
    kind: "number",
    get() {
      const bare = input.value.replace(String(prefix), "").replace(String(suffix), "");
      const [whole = "", decimals = ""] = bare.split(separator).map((part) => part.replace(/[^\d-]/g, ""));
      const number = decimals ? `${whole}.${decimals}` : whole;
      return NUMBER.test(number) ? String(Number(number)) : input.value || undefined;
    },
    async set(value) {
      const number = String(value ?? "");
      if (number && !NUMBER.test(number)) return;
      // The library compares the new text with the old to find what was typed, so the old goes first.
      await enterText(input, "");
      if (number) await enterText(input, number.replace(".", separator));
    },
    isLocked: () => input.matches(":disabled, [readonly]"),
  };
}

/** `PatternFormat`, or a format of the page's own. */
function masked(input: HTMLInputElement): Widget {
  return {
    control: input,
    element: input,
    kind: "text",
    // An empty box may show its pattern.
    get: () => (/\d/.test(input.value) ? input.value : undefined),
    async set(value) {
      await enterText(input, "");
      if (value) await enterText(input, String(value));
    },
    isLocked: () => input.matches(":disabled, [readonly]"),
  };
}

export const adapter: Adapter = (form) =>
  [...form.querySelectorAll<HTMLInputElement>("input[inputmode]")].flatMap((input) => {
    const components = componentsAround(input, (ancestor) => ancestor === form).map(({ props }) => props);
    const base = components.findIndex((props) => props.removeFormatting && props.getCaretBoundary);

    const settings = base < 0 ? undefined : components[base + 1];
    if (!settings) return [];
    return settings.format ? masked(input) : numeric(input, settings);
  });
