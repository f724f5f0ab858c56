// A listbox that is always on show. One that pops up belongs to its combobox.

import type { Adapter, Widget } from "../../../core/hosts/page/widget";
import { press, until } from "./gestures";
import { keepingFocus } from "./keepFocus";
import { asOption, isChosen, isDisabled, isReadOnly, mirrorsOf, onMarkupChange, optionsIn, sentName } from "./markup";

function isPopup(list: HTMLElement, form: HTMLFormElement): boolean {
  const id = CSS.escape(list.id);
  if (id && form.querySelector(`:is([aria-expanded], input):is([aria-controls~=${id}], [aria-owns~=${id}])`))
    return true;
  for (let one: Element | null = list; one && one !== form; one = one.parentElement) {
    if (/absolute|fixed/.test(getComputedStyle(one).position) || one.matches("[role=dialog], [popover]")) return true;
  }
  return false;
}

function listbox(list: HTMLElement): Widget {
  const isMultiple = list.getAttribute("aria-multiselectable") === "true";
  const labelOf = (option: Element) => asOption(option).label;
  const get = () => {
    const chosen = [...list.querySelectorAll("[role=option]:is([aria-selected=true], [aria-checked=true])")].map(
      labelOf,
    );
    return isMultiple ? chosen : chosen[0];
  };
  const set = async (wanted: unknown[]) => {
    const labels = optionsIn(list).map(labelOf);
    if (wanted.some((label) => !labels.includes(String(label)))) return;
    // A press may redraw the list, so each option is looked up when its turn comes.
    for (const label of new Set(labels)) {
      const find = () => optionsIn(list).find((one) => labelOf(one) === label);
      const option = find();
      const isWanted = wanted.includes(label);
      const givesWay = !isWanted && !isMultiple && wanted.length > 0;
      if (!option || isChosen(option) === isWanted || givesWay || isDisabled(option)) continue;
      await press(option);
      await until(() => isChosen(find() ?? option) === isWanted);
    }
  };
  return {
    control: list,
    element: list,
    parts: () => mirrorsOf(list),
    name: sentName(mirrorsOf(list)),
    kind: isMultiple ? "choices" : "choice",
    get,
    set: (value) => keepingFocus(() => set([value ?? []].flat())),
    options: () => optionsIn(list).flatMap((option) => (isDisabled(option) ? [] : asOption(option))),
    isLocked: () => isReadOnly(list),
    onChange: onMarkupChange(list, get),
  };
}

export const adapter: Adapter = (form) =>
  [...form.querySelectorAll<HTMLElement>("[role=listbox]:not(select):has([role=option])")]
    .filter((list) => !isPopup(list, form))
    .map(listbox);
