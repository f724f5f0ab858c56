// The spelling of a date for a masked text box. 04/03 is two different days, so the order is never guessed.

import { type } from "../control";
import type { Control } from "../match";
import { type DateOrder, dateOrderIn, means, spellDate } from "./spelling";

/** A day that no mask can take for a month. */
const PROBE = "2020-11-23";

function hintsOf(control: Control): string {
  const described = control.getAttribute("aria-describedby")?.split(" ") ?? [];
  const texts = [...(control.labels ?? []), ...described.map((id) => document.getElementById(id))];
  const { inputmask } = control as { inputmask?: { opts?: { inputFormat?: string } } };
  const attributes = [...control.attributes].map(({ value }) => value);
  return [inputmask?.opts?.inputFormat, ...attributes, ...texts.map((text) => text?.textContent)].join(" ");
}

/** Only the United States put the month first, and a plain `en` is used everywhere, so that tells nothing. */
function orderOfLanguage(control: Control): DateOrder | undefined {
  const language = control.closest("[lang]")?.getAttribute("lang") ?? "";
  if (/^en-US/i.test(language)) return "mdy";
  return /^(en-(GB|IE|AU|NZ|IN)|de|fr|es|it|nl|pt)\b/i.test(language) ? "dmy" : undefined;
}

/** Types in the box, to see which orders its mask allows. The caller overwrites that, or puts it back. */
export function dateForMask(control: Control, iso: string): string | undefined {
  const takes = (order: DateOrder, separator: string) => {
    type(control, "");
    type(control, spellDate(PROBE, order, separator));
    return means(PROBE, control.value);
  };
  const hinted = dateOrderIn(hintsOf(control));
  for (const separator of ["/", ".", "-"]) {
    const orders = (hinted ? [hinted] : (["dmy", "mdy", "ymd"] as const)).filter((order) => takes(order, separator));
    const isEitherWay = iso.slice(5, 7) === iso.slice(8);
    const order = orders.length > 1 && !isEitherWay ? orderOfLanguage(control) : orders[0];
    if (orders.length > 0) return order && spellDate(iso, order, separator);
  }
  return undefined;
}
