// A plain form's values, read from its controls and written to them. No row is ever added to the page.

import { same } from "../../form/canonical";
import { getAt } from "../../form/paths";
import { asList, isBlank, isUnread } from "../../form/values";
import type { Field } from "../../generated/wire";
import { choose, textIn, tick, type } from "./control";
import { type Control, isTickable, type Matched } from "./match";
import type { Holder } from "./pageDraft";
import { fromText, isSecret, textOf, UNDECLARED, withoutSpareRows } from "./values";

function isSwitch(field: Field, control: Control): boolean {
  const custom = control.localName.includes("-") && "checked" in control;
  return field.kind === "boolean" && (control.type === "checkbox" || custom);
}

export function selectOf(control: Control): HTMLSelectElement | undefined {
  const element: Element = control;
  return element instanceof HTMLSelectElement ? element : undefined;
}

/** The value that an option stands for. Its `value` may be a database key, and only its words one of the form's choices. */
function optionValue(field: Field, option: HTMLOptionElement | Control): unknown {
  const isChoice = (candidate: unknown) => field.choices.some((choice) => same(choice.value, candidate));
  const value = fromText(field, option.value);
  if (value === undefined || field.kind !== "choice" || isChoice(value)) return value;
  const words = "labels" in option ? option.labels?.[0]?.textContent : option.label;
  const byWords = fromText(field, words ?? "");
  return isChoice(byWords) ? byWords : value;
}

/** One way to look at a control: as it is shown, or as the page's markup has it. */
interface View {
  text(control: Control): string;
  isTicked(control: Control): boolean;
  chosen(select: HTMLSelectElement): HTMLOptionElement[];
}

const SHOWN: View = {
  text: textIn,
  isTicked: (control) => control.checked,
  chosen: (select) => [...select.selectedOptions],
};

/** A custom element may have no defaults. */
const MARKUP: View = {
  text: (control) => control.defaultValue ?? textIn(control),
  isTicked: (control) => control.defaultChecked ?? control.checked,
  chosen(select) {
    const options = [...select.options];
    const marked = options.filter((option) => option.hasAttribute("selected"));
    return marked.length > 0 || select.multiple ? marked : options.slice(0, 1);
  },
};

/** One box for a whole list: a line or a comma for each item. Objects and lists need controls of their own. */
function listIn(item: Field, control: Control, text: string): unknown {
  if (item.kind === "object" || item.kind === "list") return undefined;
  const words = text.split(control.localName === "textarea" ? "\n" : ",").filter((word) => word.trim());
  return withoutSpareRows(words.map((word) => fromText(item, word.trim())));
}

/** `place` names the row that the field is in, by position. It is empty outside a list. */
function read(field: Field, matched: Matched | undefined, place: string, view: View): unknown {
  if (isSecret(field, matched)) return place ? { unreadIn: place } : undefined;
  if (!matched) return undefined;
  const { controls, children } = matched;
  const [first] = controls;
  if (field.kind === "object") {
    const entries = field.children.map((child) => [child.key, read(child, children.get(child.key), place, view)]);
    if (matched.hasUndeclared) entries.push([UNDECLARED, { unreadIn: place }]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }
  const { item } = field;
  if (!first) {
    if (!item) return undefined;
    return withoutSpareRows(
      [...children.values()].map((row, position) => read(item, row, `${place}.${position}`, view)),
    );
  }
  if (isSwitch(field, first)) return view.isTicked(first);
  const select = selectOf(first);
  const chosen = isTickable(first) ? controls.filter(view.isTicked) : select && view.chosen(select);
  if (!chosen) return item ? listIn(item, first, view.text(first)) : fromText(field, view.text(first));
  const values = chosen.map((option) => optionValue(item ?? field, option));
  return item ? withoutSpareRows(values) : values[0];
}

function writeChoices(field: Field, controls: Control[], first: Control, value: unknown): boolean {
  const select = selectOf(first);
  const isEmpty = value === undefined || value === null || value === "";
  const wanted = field.item || isEmpty ? asList(value) : [value];
  const means = (one: unknown) => (option: HTMLOptionElement | Control) =>
    same(optionValue(field.item ?? field, option), one);
  if (select) {
    const blank = wanted.length === 0 && !select.multiple ? [...select.options].filter((one) => !one.value) : [];
    const options = wanted.flatMap((one) => [...select.options].find(means(one)) ?? []);
    return options.length === wanted.length && choose(select, [...options, ...blank.slice(0, 1)]);
  }
  const on = wanted.flatMap((one) => controls.find(means(one)) ?? []);
  if (on.length < wanted.length) return false;
  return on.every((one) => tick(one, true)) && controls.every((one) => on.includes(one) || tick(one, false));
}

function write(field: Field, matched: Matched | undefined, value: unknown, place: string): boolean {
  // A control that is never read or written cannot follow its row to another position.
  if (isSecret(field, matched)) return isUnread(value) ? value.unreadIn === place : isBlank(value);
  if (!matched) return isBlank(value);
  const { controls, children } = matched;
  const [first] = controls;
  if (field.kind === "object") {
    const undeclared = getAt(value, [UNDECLARED]);
    if (isUnread(undeclared) && undeclared.unreadIn !== place) return false;
    return field.children.every((child) => write(child, children.get(child.key), getAt(value, [child.key]), place));
  }
  const { item } = field;
  const items = asList(value);
  if (!first) {
    if (!item || items.length > children.size) return isBlank(value);
    return [...children.values()].every((row, at) => write(item, row, items[at], `${place}.${at}`));
  }
  if (isSwitch(field, first)) return tick(first, value === true);
  if (isTickable(first) || selectOf(first)) return writeChoices(field, controls, first, value);
  if (!item) return type(first, textOf(value));
  const separator = first.localName === "textarea" ? "\n" : ",";
  const fits = items.every((one) => typeof one !== "object" && !textOf(one).includes(separator));
  return fits && type(first, items.map(textOf).join(separator === "," ? ", " : separator));
}

/** A framework such as React keeps the markup the same as what is shown, and then this tells nothing. */
function inMarkup(field: Field, matched: Matched | undefined): { value: unknown } | undefined {
  const value = read(field, matched, "", MARKUP);
  return same(value, read(field, matched, "", SHOWN)) ? undefined : { value };
}

export const DOM_VALUES: Holder = {
  get: ({ field }, matched) => read(field, matched, "", SHOWN),
  set: ({ field }, matched, value) => write(field, matched, value, ""),
  inMarkup: ({ field }, matched) => inMarkup(field, matched),
};
