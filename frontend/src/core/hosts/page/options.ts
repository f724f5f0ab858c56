// The options that a field's controls offer just now, and the value that each stands for.

import { same } from "../../form/canonical";
import type { Field, PageOption } from "../../generated/wire";
import { type Control, isTickable } from "./match";
import { fromText } from "./values";
import { attempt, type Widget, type WidgetOption, widgetOf } from "./widget";

/** A select's option, or one box of a group. */
export type NativeOption = HTMLOptionElement | Control;

const PROMPT = /^([-–—.…\s]*$|--|(please|select|choose|bitte|choisi|sélectionn|seleccion|elij|elige)\S*(\s|\.\.\.|…))/i;

/** Telling an option from its namesakes takes a pass over them all, which is too slow for every keystroke. */
const knownWords = new WeakMap<NativeOption, { label: string; count: number; words: string }>();

export function selectOf(control: Element): HTMLSelectElement | undefined {
  return control instanceof HTMLSelectElement ? control : undefined;
}

export function nativeOptionsOf(controls: Control[]): ArrayLike<NativeOption> | undefined {
  const [first] = controls;
  return first && (isTickable(first) ? controls : selectOf(first)?.options);
}

export function labelOf(option: NativeOption): string {
  const text =
    "checked" in option
      ? option.labels?.[0]?.textContent?.trim() || option.getAttribute("aria-label") || option.value
      : option.label || option.text;
  return text.replace(/\s+/g, " ").trim();
}

/** An option that stands for no choice, such as "Choose a country". */
export function isPlaceholder(option: NativeOption): boolean {
  if ("checked" in option) return false;
  return !option.value || (option.index === 0 && (option.disabled || PROMPT.test(labelOf(option))));
}

/** An option's label. Where others have the same, its group's name or a number is added. */
export function wordsOf(option: NativeOption, all: ArrayLike<NativeOption>): string {
  const label = labelOf(option);
  const known = knownWords.get(option);
  if (known?.label === label && known.count === all.length) return known.words;
  const groupOf = (one: NativeOption) => one.closest("optgroup")?.getAttribute("label");
  // An option that is listed twice, as a common country is, is still one option.
  const namesakes = Array.from(all).filter((one) => labelOf(one) === label && !isPlaceholder(one));
  const values = [...new Set(namesakes.map(({ value }) => value))];
  const group = groupOf(option);
  const isToldByGroup = group && namesakes.every((one) => one.value === option.value || groupOf(one) !== group);
  const words = values.length > 1 ? `${label} (${isToldByGroup ? group : values.indexOf(option.value) + 1})` : label;
  knownWords.set(option, { label, count: all.length, words });
  return words;
}

function isChoice(field: Field, candidate: unknown): boolean {
  return field.choices.some((choice) => same(choice.value, candidate));
}

/** `field` is a list's item, where several can be chosen. A `value` may be a database key, and only its words a choice. */
export function valueOfOption(field: Field, { label, value = label }: WidgetOption): unknown {
  if (field.optionsOnPage) return label;
  const byValue = fromText(field, value);
  if (byValue === undefined || field.kind !== "choice" || isChoice(field, byValue)) return byValue;
  const byWords = fromText(field, label);
  return isChoice(field, byWords) ? byWords : byValue;
}

export function valueOfNative(field: Field, option: NativeOption, all: ArrayLike<NativeOption>): unknown {
  if (field.optionsOnPage) return isPlaceholder(option) ? undefined : wordsOf(option, all);
  return valueOfOption(field, { value: option.value, label: field.kind === "choice" ? labelOf(option) : "" });
}

/** The field of one option: a list's item, or else the field itself. */
export function optionField(field: Field): Field {
  const { item, optionsOnPage } = field;
  return item && optionsOnPage ? { ...item, optionsOnPage } : (item ?? field);
}

export function widgetOptions(widget: Widget): WidgetOption[] | undefined {
  return attempt(() => widget.options?.());
}

/** What can be chosen now, without placeholders. `undefined` for a control with no options, or none that are known yet. */
export function optionsOf(field: Field, controls: Control[]): PageOption[] | undefined {
  const [first] = controls;
  if (!first || (field.kind === "boolean" && first.type === "checkbox")) return undefined;
  const one = optionField(field);
  const widget = widgetOf(first);
  const all = nativeOptionsOf(controls);
  const options = widget
    ? widgetOptions(widget)?.map((option) => ({ value: valueOfOption(one, option), label: option.label }))
    : all &&
      Array.from(all)
        .filter((option) => !option.matches(":disabled, option[hidden]") && !isPlaceholder(option))
        .map((option) => ({ value: valueOfNative(one, option, all), label: wordsOf(option, all) }));
  const offered = options?.filter(
    ({ value }) => value !== undefined && (one.kind !== "choice" || isChoice(one, value)),
  );
  return offered && [...new Map(offered.map((option) => [option.value, option])).values()];
}
