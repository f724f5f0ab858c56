// A plain form's values, read from its controls and written to them. The page's rows are all the rows there are.

import { same } from "../../form/canonical";
import { getAt } from "../../form/paths";
import type { Field } from "../../generated/wire";
import { choose, textIn, tick, type } from "./control";
import { allControls, type Bound, type Control, isTickable } from "./match";
import type { Holder } from "./pageDraft";
import { fromText, includes, isBlank, isSecret, isUnread, textOf, withoutSpareRows } from "./values";

function isSwitch(field: Field, control: Control): boolean {
  const custom = control.localName.includes("-") && "checked" in control;
  return field.kind === "boolean" && (control.type === "checkbox" || custom);
}

function selectOf(control: Control): HTMLSelectElement | undefined {
  const element: Element = control;
  return element instanceof HTMLSelectElement ? element : undefined;
}

/** An option's value may be a database key, and only its words the form's own. */
function meaning(field: Field, option: HTMLOptionElement | Control): unknown {
  const value = fromText(field, option.value);
  const choices = field.choices.map((choice) => choice.value);
  if (value === undefined || field.kind !== "choice" || includes(choices, value)) return value;
  const words = "labels" in option ? option.labels?.[0]?.textContent : option.label;
  const said = fromText(field, words ?? "");
  return includes(choices, said) ? said : value;
}

/** One box for a whole list: a line or a comma for each item. Items that have parts need controls of their own. */
function listIn(item: Field, control: Control): unknown {
  const text = textIn(control);
  if (item.kind === "object" || item.kind === "list") return undefined;
  const words = text.split(control.localName === "textarea" ? "\n" : ",").filter((word) => word.trim());
  return withoutSpareRows(words.map((word) => fromText(item, word.trim())));
}

function read(field: Field, bound: Bound | undefined, place: string): unknown {
  if (isSecret(field, bound)) return place ? { unreadIn: place } : undefined;
  if (!bound) return undefined;
  const { controls, parts } = bound;
  const [first] = controls;
  if (field.kind === "object") {
    const entries = field.children.map((child) => [child.key, read(child, parts.get(child.key), place)]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }
  const { item } = field;
  if (!first)
    return item ? withoutSpareRows([...parts.values()].map((row, at) => read(item, row, `${place}.${at}`))) : undefined;
  if (isSwitch(field, first)) return first.checked;
  const chosen = isTickable(first) ? controls.filter((one) => one.checked) : selectOf(first)?.selectedOptions;
  if (!chosen) return item ? listIn(item, first) : fromText(field, textIn(first));
  const values = [...chosen].map((option) => meaning(item ?? field, option));
  return item ? withoutSpareRows(values) : values[0];
}

function writeChoices(field: Field, controls: Control[], first: Control, value: unknown): boolean {
  const select = selectOf(first);
  const wanted: unknown[] = field.item ? (Array.isArray(value) ? value : []) : value === "" ? [] : [value ?? []].flat();
  const means = (one: unknown) => (option: HTMLOptionElement | Control) =>
    same(meaning(field.item ?? field, option), one);
  if (select) {
    const blank = wanted.length === 0 && !select.multiple ? [...select.options].filter((one) => !one.value) : [];
    const options = wanted.flatMap((one) => [...select.options].find(means(one)) ?? []);
    return options.length === wanted.length && choose(select, [...options, ...blank.slice(0, 1)]);
  }
  const on = wanted.flatMap((one) => controls.find(means(one)) ?? []);
  if (on.length < wanted.length) return false;
  return on.every((one) => tick(one, true)) && controls.every((one) => on.includes(one) || tick(one, false));
}

function write(field: Field, bound: Bound | undefined, value: unknown, place: string): boolean {
  // What was not read cannot follow its row to another place.
  if (isSecret(field, bound)) return isUnread(value) ? value.unreadIn === place : isBlank(value);
  if (!bound) return isBlank(value);
  const { controls, parts } = bound;
  const [first] = controls;
  if (field.kind === "object") {
    return field.children.every((child) => write(child, parts.get(child.key), getAt(value, [child.key]), place));
  }
  const { item } = field;
  const items: unknown[] = Array.isArray(value) ? value : [];
  if (!first) {
    if (!item || items.length > parts.size) return isBlank(value);
    return [...parts.values()].every((row, at) => write(item, row, items[at], `${place}.${at}`));
  }
  if (isSwitch(field, first)) return tick(first, value === true);
  if (isTickable(first) || selectOf(first)) return writeChoices(field, controls, first, value);
  if (!item) return type(first, textOf(value));
  const separator = first.localName === "textarea" ? "\n" : ",";
  const fits = items.every((one) => typeof one !== "object" && !textOf(one).includes(separator));
  return fits && type(first, items.map(textOf).join(separator === "," ? ", " : separator));
}

/** By the person before this script ran, or by the browser, which puts values back after a reload. */
function isChanged(control: Control): boolean {
  if (isTickable(control)) return control.checked !== control.defaultChecked;
  return (
    control.defaultValue !== undefined &&
    !["range", "color"].includes(control.type) &&
    control.value !== control.defaultValue
  );
}

export const DOM_VALUES: Holder = {
  get: ({ field }, bound) => read(field, bound, ""),
  set: ({ field }, bound, value) => write(field, bound, value, ""),
  isEdited: (_, bound) => allControls(bound).some(isChanged),
};
