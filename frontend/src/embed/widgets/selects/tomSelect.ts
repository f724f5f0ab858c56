// Tom Select, and Selectize, from which it descends.

import { announce } from "../../../core/hosts/page/control";
import type { Adapter, Widget } from "../../../core/hosts/page/widget";
import type { JQuery } from "../jquery";
import { type Choice, enhancedSelect, labelled, type Native, searchResult, wordsOf } from "./enhancedSelect";

interface TomSelect {
  items: string[];
  options: Record<string, Record<string, unknown>>;
  optgroups: Record<string, Record<string, unknown>>;
  settings: {
    mode: "single" | "multi";
    labelField: string;
    disabledField: string;
    optgroupField: string;
    optgroupLabelField: string;
    create: unknown;
    load: unknown;
  };
  isDisabled: boolean;
  isLocked: boolean;
  /** How many searches are under way. */
  loading: number;
  wrapper?: HTMLElement;
  dropdown?: HTMLElement;
  $wrapper?: JQuery;
  $dropdown?: JQuery;
  addItem(value: string): void;
  removeItem(value: string): void;
  createItem(text: string, opensDropdown?: boolean): unknown;
  load(query: string): void;
  /** Selectize's way to search. */
  onSearchChange?(query: string): void;
  on(event: string, listener: () => void): void;
}

type Enhanced = Native & { tomselect?: TomSelect; selectize?: TomSelect };

function widgetFor(control: Enhanced, instance: TomSelect, element: HTMLElement): Widget {
  const { settings } = instance;
  const dropdown = instance.dropdown ?? instance.$dropdown?.[0];
  const groupOf = (value: string) => instance.optgroups[String(instance.options[value]?.[settings.optgroupField])];
  const choiceFor = (value: string): Choice => ({
    group: wordsOf(groupOf(value)?.[settings.optgroupLabelField]),
    label: wordsOf(instance.options[value]?.[settings.labelField] ?? value),
    value,
  });
  const isEnabled = (value: string) => {
    const option = instance.options[value];
    return !option?.[settings.disabledField] && !groupOf(value)?.[settings.disabledField];
  };
  const order = (value: string) => Number(instance.options[value]?.$order);
  const all = () => Object.keys(instance.options).sort((one, other) => order(one) - order(other));
  const offered = () => all().filter(isEnabled).map(choiceFor);

  async function search(label: string): Promise<void> {
    let hasAnswered = false;
    instance.on("load", () => {
      hasAnswered = true;
    });
    if (instance.onSearchChange) instance.onSearchChange(label);
    else instance.load(label);
    await searchResult(() => labelled(offered(), label) ?? (hasAnswered && !instance.loading ? true : undefined));
  }

  function add({ label, value, isNew }: Choice): void {
    if (!isNew) instance.addItem(value);
    else if (control.selectize) instance.createItem(label, false);
    else instance.createItem(label);
  }

  return enhancedSelect({
    control,
    element,
    parts: () => (dropdown ? [dropdown] : []),
    isMultiple: settings.mode === "multi",
    chosen: () => instance.items.map(choiceFor),
    offered,
    isOpenEnded: () => Boolean(settings.create || settings.load),
    async obtain(label) {
      if (settings.load) await search(label);
      const isKnown = labelled(all().map(choiceFor), label);
      if (isKnown || !settings.create) return labelled(offered(), label);
      return { label, value: label, isNew: true };
    },
    choose(choices) {
      const unwanted = instance.items.filter((item) => !choices.some(({ value }) => value === item));
      // A single choice gives way to the next by itself, and the page hears of one change.
      if (settings.mode === "multi" || choices.length === 0) for (const item of unwanted) instance.removeItem(item);
      for (const choice of choices) if (!instance.items.includes(choice.value)) add(choice);
      if (control.selectize) announce(control);
    },
    isLocked: () => instance.isDisabled || instance.isLocked,
    onChange: (listener) => instance.on("change", listener),
  });
}

export const adapter: Adapter = (form) =>
  [...form.querySelectorAll<Enhanced>(".tomselected, .selectized")].flatMap((control) => {
    const instance = control.tomselect ?? control.selectize;
    const element = instance?.wrapper ?? instance?.$wrapper?.[0];
    return instance && element ? widgetFor(control, instance, element) : [];
  });
