// A plain form's values, read from its controls and written to them. What is written here is written at once. Whatever
// takes time, as a widget or a new row does, is in `write/`.

import { same } from "../../form/canonical";
import { getAt } from "../../form/paths";
import { asList, isBlank, isUnread, sameFilling } from "../../form/values";
import type { Field } from "../../generated/wire";
import { choose, textIn, tick, typeAndLeave } from "./control";
import type { Holder } from "./holder";
import { type Control, isTickable, type Matched } from "./match";
import {
  isPlaceholder,
  type NativeOption,
  nativeOptionsOf,
  optionField,
  selectOf,
  valueOfNative,
  valueOfOption,
  widgetOptions,
  wordsOf,
} from "./options";
import { fromText, isSecret, textOf, UNDECLARED, withoutSpareRows } from "./values";
import { attempt, type Widget, widgetOf } from "./widget";

function isSwitch(field: Field, control: Control): boolean {
  const custom = control.localName.includes("-") && "checked" in control;
  return field.kind === "boolean" && (control.type === "checkbox" || custom);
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
  chosen: ({ multiple, options, selectedIndex }) =>
    multiple ? [...options].filter(({ selected }) => selected) : [options[selectedIndex] ?? []].flat(),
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

/** The boxes whose mask has been seen to write 1500 as `1.500`. */
export const groupsWithPoint = new WeakSet<Element>();

/** `1.500` stays text where it may well be 1500: behind such a mask, or in a language whose decimals have a comma. */
function valueIn(field: Field, box: Control, text: string): unknown {
  const value = fromText(field, text);
  if (typeof value !== "number" || box.type === "number" || !/^-?[1-9]\d{0,2}\.\d{3}$/.test(text)) return value;
  const language = box.closest("[lang]")?.getAttribute("lang") ?? "";
  return groupsWithPoint.has(box) || /^(de|es|it|nl|pt|da|tr|id)\b/i.test(language) ? text : value;
}

function readWidget(field: Field, widget: Widget): unknown {
  const shown = attempt(() => widget.get());
  const one = optionField(field);
  if (widget.kind === "boolean") return field.kind === "boolean" ? shown === true : shown ? "true" : undefined;
  if (!shown) return undefined;
  const texts = [shown].flat().map(String);
  const options = one.optionsOnPage ? undefined : (widget.chosenOptions?.() ?? widgetOptions(widget));
  const values = texts.map((label) =>
    valueOfOption(one, options?.find((option) => option.label === label) ?? { label }),
  );
  if (!field.item) return values[0];
  return Array.isArray(shown) ? withoutSpareRows(values) : listIn(one, widget.control as Control, String(shown));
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
  const widget = widgetOf(first);
  if (widget) return readWidget(field, widget);
  if (isSwitch(field, first)) return view.isTicked(first);
  const select = selectOf(first);
  const chosen = isTickable(first) ? controls.filter(view.isTicked) : select && view.chosen(select);
  if (!chosen) return item ? listIn(item, first, view.text(first)) : valueIn(field, first, view.text(first));
  const values = chosen.map((option) => valueOfNative(optionField(field), option, select?.options ?? controls));
  return item ? withoutSpareRows(values) : values[0];
}

/** The option that stands for a value or, failing that, the one with those words. */
export function optionFor(field: Field, controls: Control[], value: unknown): NativeOption | undefined {
  const all = Array.from(nativeOptionsOf(controls) ?? []);
  const words = textOf(value).trim().toLowerCase();
  const isSame = (option: NativeOption) => same(valueOfNative(optionField(field), option, all), value);
  return (
    all.find((option) => isSame(option) && !option.disabled) ??
    all.find(isSame) ??
    all.find((option) => !isPlaceholder(option) && wordsOf(option, all).toLowerCase() === words)
  );
}

/** The values of the options to choose. */
export function chosenValues(field: Field, value: unknown): unknown[] {
  return field.item || (value ?? "") === "" ? asList(value) : [value];
}

function writeChoices(field: Field, controls: Control[], first: Control, value: unknown): boolean {
  const select = selectOf(first);
  const wanted = chosenValues(field, value);
  const on = wanted.flatMap((one) => optionFor(field, controls, one) ?? []);
  if (on.length < wanted.length) return false;
  if (select) {
    const isBlankOption = (one: HTMLOptionElement) => valueOfNative(field, one, select.options) === undefined;
    const blank = wanted.length === 0 && !select.multiple ? [...select.options].find(isBlankOption) : undefined;
    return choose(select, blank ? [blank] : (on as HTMLOptionElement[]));
  }
  return on.every((one) => tick(one as Control, true)) && controls.every((one) => on.includes(one) || tick(one, false));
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
  const widget = widgetOf(first);
  if (widget) return sameFilling(readWidget(field, widget), value);
  if (isSwitch(field, first)) return tick(first, value === true);
  if (isTickable(first) || selectOf(first)) return writeChoices(field, controls, first, value);
  if (!item) return typeAndLeave(first, textOf(value));
  const separator = first.localName === "textarea" ? "\n" : ",";
  const fits = items.every((one) => typeof one !== "object" && !textOf(one).includes(separator));
  return fits && typeAndLeave(first, items.map(textOf).join(separator === "," ? ", " : separator));
}

/** A framework such as React keeps the markup the same as what is shown, and then this tells nothing. */
function inMarkup(field: Field, matched: Matched | undefined): { value: unknown } | undefined {
  const value = read(field, matched, "", MARKUP);
  return same(value, read(field, matched, "", SHOWN)) ? undefined : { value };
}

export const DOM_VALUES: Holder = {
  isControls: true,
  get: ({ field }, matched) => read(field, matched, "", SHOWN),
  set: ({ field }, matched, value) => write(field, matched, value, ""),
  inMarkup: ({ field }, matched) => inMarkup(field, matched),
};
