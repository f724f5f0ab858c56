// bootstrap-select. It follows its select's `change`, and sends that event itself when the person chooses.

import { choose } from "../../../core/hosts/page/control";
import type { Adapter } from "../../../core/hosts/page/widget";
import { type JQuery, jQueryData } from "../jquery";
import { choiceOf, enabledOptions, enhancedSelect, optionsFor } from "./enhancedSelect";

interface Selectpicker {
  $newElement: JQuery;
  $menu: JQuery;
  options: { maxOptions: number | false };
  /** The same as `selectpicker("val", values)`. */
  val(values: string[] | string): unknown;
}

export const adapter: Adapter = (form) =>
  [...form.querySelectorAll<HTMLSelectElement>(".bootstrap-select > select")].flatMap((select) => {
    const picker = jQueryData<Selectpicker>(select, "selectpicker");
    const element = picker?.$newElement[0];
    if (!element) return [];
    return enhancedSelect({
      control: select,
      element,
      parts: () => (picker.$menu[0] ? [picker.$menu[0]] : []),
      isMultiple: select.multiple,
      // Its button may say no more than "3 items selected", so the select is what is read.
      chosen: () => [...select.selectedOptions].map(choiceOf),
      offered: () => enabledOptions(select),
      choose(choices) {
        if (choices.length > (picker.options.maxOptions || Number.POSITIVE_INFINITY)) return;
        choose(select, optionsFor(select, choices));
        // This also ticks the options in the menu.
        picker.val(select.multiple ? choices.map(({ value }) => value) : select.value);
      },
    });
  });
