// Slim Select 2 and 3.

import type { Adapter, Widget } from "../../../core/hosts/page/widget";
import { type Choice, enhancedSelect, labelled, searchResult, wordsOf } from "./enhancedSelect";

interface Option {
  text: string;
  value?: string;
  disabled?: boolean;
  placeholder?: boolean;
  display?: boolean;
  /** Of a group. */
  options?: Option[];
}

interface SlimSelect {
  settings: { isMultiple: boolean; disabled: boolean; maxSelected: number };
  events: { search?(text: string, chosen: Option[]): unknown; addable?(text: string): unknown };
  render: { main: { main: HTMLElement }; content: { main: HTMLElement } };
  store: { getSelectedOptions(): Option[]; getDataOptions(): Option[] };
  addOption(option: Option): void;
  setSelected(values: string[]): void;
}

function choiceOf({ text, value = text, placeholder }: Option): Choice {
  return { label: wordsOf(text), value: placeholder ? "" : String(value) };
}

function canBeChosen({ disabled, display }: Option): boolean {
  return !disabled && display !== false;
}

/** A page's function refuses by throwing, or with an error or nothing for an answer. */
async function optionsFrom(ask: () => unknown): Promise<Option[]> {
  let answer: unknown[] | undefined;
  const keep = (value: unknown) => {
    answer = [value].flat();
  };
  Promise.resolve()
    .then(ask)
    .then(keep, () => keep([]));
  return ((await searchResult(() => answer)) ?? [])
    .filter((one) => one && !(one instanceof Error))
    .map((one) => (typeof one === "string" ? { text: one, value: one } : (one as Option)))
    .flatMap((option) => option.options ?? option);
}

function widgetFor(select: HTMLSelectElement, slim: SlimSelect): Widget {
  const { events, render, settings, store } = slim;
  /** Results of a search and new tags, by value. They are added to the select only if they are chosen. */
  const found = new Map<string, Option>();

  async function obtainFrom(ask: () => unknown, label: string): Promise<Choice | undefined> {
    const options = (await optionsFrom(ask)).filter(canBeChosen);
    for (const option of options) found.set(choiceOf(option).value, option);
    return labelled(options.map(choiceOf), label);
  }

  return enhancedSelect({
    control: select,
    element: render.main.main,
    parts: () => [render.content.main],
    isMultiple: settings.isMultiple,
    chosen: () => store.getSelectedOptions().map(choiceOf),
    offered: () => store.getDataOptions().filter(canBeChosen).map(choiceOf),
    isOpenEnded: () => Boolean(events.search ?? events.addable),
    async obtain(label) {
      if (labelled(store.getDataOptions().map(choiceOf), label)) return undefined;
      const result = await obtainFrom(() => events.search?.(label, store.getSelectedOptions()), label);
      return result ?? obtainFrom(() => events.addable?.(label), label);
    },
    choose(choices) {
      if (choices.length > settings.maxSelected) return;
      const values = choices.map(({ value }) => value);
      for (const option of values.flatMap((value) => found.get(value) ?? [])) slim.addOption(option);
      found.clear();
      const placeholder = store.getDataOptions().find((option) => choiceOf(option).value === "");
      const isEmptied = values.length === 0 && !settings.isMultiple;
      slim.setSelected(isEmptied && placeholder ? [placeholder.value ?? ""] : values);
    },
    isLocked: () => settings.disabled,
  });
}

export const adapter: Adapter = (form) =>
  [...form.querySelectorAll<HTMLSelectElement & { slim?: SlimSelect }>("select")].flatMap((select) =>
    select.slim?.render?.main.main.isConnected ? widgetFor(select, select.slim) : [],
  );
