// Chosen. It draws its select afresh only when it is told to, and tells of changes with jQuery's events only.

import { announce, choose } from "../../../core/hosts/page/control";
import type { Adapter, Widget } from "../../../core/hosts/page/widget";
import { type JQuery, jQueryData } from "../jquery";
import { choiceOf, enabledOptions, enhancedSelect, labelled, optionsFor, wordsOf } from "./enhancedSelect";

interface Chosen {
  form_field_jq: JQuery;
  container: JQuery;
  max_selected_options: number;
}

function widgetFor(select: HTMLSelectElement, chosen: Chosen, element: HTMLElement): Widget {
  const drawn = element.getElementsByClassName(select.multiple ? "search-choice" : "chosen-single");
  const choiceDrawnAs = (item: Element) => {
    // The words may follow their group's name.
    const label = wordsOf(item.firstElementChild?.lastChild?.textContent);
    const among = (options: Iterable<HTMLOptionElement>) => labelled([...options].map(choiceOf), label);
    return among(select.selectedOptions) ?? among(select.options) ?? [];
  };
  return enhancedSelect({
    control: select,
    element,
    isMultiple: select.multiple,
    chosen: () => [...drawn].filter((item) => !item.classList.contains("chosen-default")).flatMap(choiceDrawnAs),
    offered: () => enabledOptions(select),
    choose(choices) {
      if (choices.length > chosen.max_selected_options) return;
      choose(select, optionsFor(select, choices));
      announce(select, ["chosen:updated"]);
    },
    onChange: (listener) => chosen.form_field_jq.on("change", listener),
  });
}

export const adapter: Adapter = (form) =>
  [...form.querySelectorAll("select")].flatMap((select) => {
    const chosen = jQueryData<Chosen>(select, "chosen");
    return chosen?.container[0] ? widgetFor(select, chosen, chosen.container[0]) : [];
  });
