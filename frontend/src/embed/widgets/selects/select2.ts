// Select2 4. It redraws on its select's `change`, and tells of the person's choices with jQuery's events only.

import { choose } from "../../../core/hosts/page/control";
import type { Adapter, Widget } from "../../../core/hosts/page/widget";
import { type JQuery, jQueryData } from "../jquery";
import {
  type Choice,
  choiceOf,
  enabledOptions,
  enhancedSelect,
  labelled,
  optionsFor,
  searchResult,
  wordsOf,
} from "./enhancedSelect";

interface Result {
  id?: string | number;
  text: string;
  disabled?: boolean;
  children?: Result[];
}

interface Select2 {
  $element: JQuery;
  $container: JQuery;
  $dropdown: JQuery;
  options: { get(name: string): unknown };
  dataAdapter: {
    current(answer: (chosen: Result[]) => void): void;
    query(search: { term: string }, answer: (found: { results?: Result[] }) => void): void;
    select(result: Result): void;
  };
}

function widgetFor(select: HTMLSelectElement, select2: Select2, element: HTMLElement): Widget {
  const { $element, dataAdapter } = select2;
  const drawn = element.getElementsByClassName(`select2-selection__${select.multiple ? "choice" : "rendered"}`);
  const placeholders = element.getElementsByClassName("select2-selection__placeholder");
  const isOpenEnded = () => ["ajax", "tags"].some((name) => select2.options.get(name));
  /** Results of a search, by value. They have no option until they are chosen. */
  const found = new Map<string, Result>();

  /** A page's template may draw anything, but the tooltip is the option's title or else its text. */
  function choiceDrawnAs(item: Element): Choice[] {
    const title = wordsOf(item.getAttribute("title"));
    const isIt = (option: HTMLOptionElement) => wordsOf(option.title || option.text) === title;
    const option = [...select.selectedOptions].find(isIt) ?? [...select.options].find(isIt);
    if (option) return [choiceOf(option)];
    return title ? [{ label: title, value: title }] : [];
  }

  function current(): Result[] {
    let results: Result[] = [];
    dataAdapter.current((chosen) => {
      results = chosen.filter(({ id }) => id !== "");
    });
    return results;
  }

  function announce(type: string, results: Result[], except: Result[]): void {
    for (const data of results) {
      if (!except.some(({ id }) => id === data.id)) $element.trigger({ type, params: { data } });
    }
  }

  return enhancedSelect({
    control: select,
    element,
    parts: () => (select2.$dropdown[0] ? [select2.$dropdown[0]] : []),
    isMultiple: select.multiple,
    chosen: () => (placeholders[0] && !select.multiple ? [] : [...drawn].flatMap(choiceDrawnAs)),
    offered: () => enabledOptions(select),
    isOpenEnded,
    async obtain(label) {
      if (!isOpenEnded()) return undefined;
      let answer: Result[] | undefined;
      dataAdapter.query({ term: label }, ({ results = [] }) => {
        answer = results.flatMap((result) => result.children ?? result);
      });
      const results = ((await searchResult(() => answer)) ?? []).filter(
        ({ id, disabled }) => id !== undefined && !disabled,
      );
      for (const result of results) found.set(String(result.id), result);
      return labelled(
        results.map(({ id, text }) => ({ label: wordsOf(text), value: String(id) })),
        label,
      );
    },
    choose(choices) {
      const most = Number(select2.options.get("maximumSelectionLength"));
      if (most > 0 && choices.length > most) return;
      const before = current();
      for (const { value } of choices) {
        const result = found.get(value);
        if (result) dataAdapter.select(result);
      }
      found.clear();
      choose(select, optionsFor(select, choices));
      $element.trigger("change.select2");
      // Pages listen for these as often as for `change`.
      if (select.multiple || choices.length === 0) announce("select2:unselect", before, current());
      announce("select2:select", current(), before);
    },
    onChange: (listener) => $element.on("change", listener),
  });
}

export const adapter: Adapter = (form) =>
  [...form.querySelectorAll<HTMLSelectElement>("select.select2-hidden-accessible")].flatMap((select) => {
    const select2 = jQueryData<Select2>(select, "select2");
    return select2?.$container[0] ? widgetFor(select, select2, select2.$container[0]) : [];
  });
