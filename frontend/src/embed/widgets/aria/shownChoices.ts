// From the text that a closed combobox shows to the options that it stands for.

import type { WidgetOption } from "../../../core/hosts/page/widget";

/** A box may show less of an option than its list does, or the option's key. */
export function optionShownAs(text: string, options: WidgetOption[]): string {
  if (options.some(({ label }) => label === text)) return text;
  const meant = options.filter(({ label, value }) => value === text || label.startsWith(`${text} `));
  return meant.length === 1 && meant[0] ? meant[0].label : text;
}

/** Splits "Oslo, Washington, D.C." at the commas that are in no option's words. */
export function splitChoices(text: string, options: WidgetOption[]): string[] {
  const pieces = text.split(", ");
  const labels = new Set(options.map(({ label }) => label));
  const choices: string[] = [];
  while (pieces.length > 0) {
    const last = pieces.findLastIndex((_, at) => labels.has(pieces.slice(0, at + 1).join(", ")));
    choices.push(pieces.splice(0, Math.max(last, 0) + 1).join(", "));
  }
  return choices;
}
