// Any combobox: select-only or editable, for one option or several, wherever its list is drawn and whenever it is filled.

import type { Adapter, Widget, WidgetValue } from "../../../core/hosts/page/widget";
import { anatomyOf, isFreeText, searchBoxOf } from "./anatomy";
import { Choices } from "./choices";
import { Chooser } from "./chooser";
import { keepingFocus } from "./keepFocus";
import { isDisabled, mirrorsOf, onMarkupChange, sentName } from "./markup";
import { Popup } from "./popup";

/** A text box that opens a calendar has the role too, and a button that opens a list may lack it. */
const COMBOBOX = `[role=combobox]:not(select, textarea, [list], input[aria-haspopup=dialog], [aria-haspopup=grid]),
  button[aria-haspopup=listbox]:not([tabindex='-1'])`;

const known = new WeakMap<Element, Widget>();

function widgetFor(combobox: HTMLElement): Widget {
  const anatomy = anatomyOf(combobox);
  const { input, frame, opener } = anatomy;
  const control = input ?? combobox;
  const popup = new Popup(anatomy);
  const choices = new Choices(anatomy, popup);
  const chooser = new Chooser(anatomy, popup, choices);

  /** A text box that is read-only is no lock: it is how libraries draw a select that has no search. */
  const isLocked = () =>
    isDisabled(control) || isDisabled(combobox) || (!input && combobox.matches("[aria-readonly=true]"));

  function change(work: () => Promise<void>): Promise<void> {
    const enterAndWork = async () => {
      await popup.enter();
      await work();
    };
    return keepingFocus(async () => {
      await popup.unseen(enterAndWork);
      if (choices.isMultiple && !popup.isTakenOver) choices.noteMeaning();
    });
  }

  const common = {
    control,
    element: frame,
    name: sentName([control, ...mirrorsOf(frame)]),
    parts: () => [opener, popup.list, ...mirrorsOf(frame)].filter((part) => part !== undefined),
    isLocked,
    onChange: onMarkupChange(frame, () => choices.shownTexts()),
  };
  if (!choices.isMultiple && isFreeText(anatomy)) {
    const set = (value: WidgetValue) => change(() => chooser.typeText(String(value ?? "")));
    // An empty box does not show that it will draw a completion beside itself, once that is chosen.
    return { ...common, kind: "text", get: () => input?.value || choices.shownTexts().join(" ") || undefined, set };
  }
  return {
    ...common,
    // Some tell that they take several only once they have been open.
    get kind() {
      return choices.isMultiple ? "choices" : "choice";
    },
    get: () => (choices.isMultiple ? choices.chosen() : choices.chosen()[0]),
    async set(value) {
      const wanted = [value ?? []].flat().map(String).filter(Boolean);
      const [first] = wanted;
      if (String(choices.chosen()) === String(wanted)) return;
      if (choices.isMultiple) await change(() => chooser.chooseSeveral(wanted));
      else await change(() => (first ? chooser.choose(first) : chooser.clear()));
    },
    options() {
      const options = choices.standingOptions() ?? choices.seen;
      // An empty list under a text box is waiting for a search.
      return options?.length === 0 && searchBoxOf(anatomy) ? undefined : options;
    },
    hasMoreOptions: () => choices.isPartlyRead,
    async loadOptions() {
      if (choices.standingOptions()) return;
      await keepingFocus(async () => {
        const isInUse = popup.isOpen || frame.contains(document.activeElement);
        if (!isInUse && !isLocked() && frame.checkVisibility()) await popup.unseen(() => chooser.readOptions());
      });
    },
  };
}

export const adapter: Adapter = (form) => {
  const comboboxes = [...form.querySelectorAll<HTMLElement>(COMBOBOX)].map((element) => {
    const widget = known.get(element) ?? widgetFor(element);
    known.set(element, widget);
    return widget;
  });
  const parts = comboboxes.flatMap((widget) => widget.parts?.() ?? []);
  return comboboxes.filter(({ control }) => !parts.some((part) => part.contains(control)));
};
