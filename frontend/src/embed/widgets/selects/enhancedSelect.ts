// What the select enhancers have in common. Each draws a select, or an input of tags, that the site still gets.

import type { Widget, WidgetOption, WidgetValue } from "../../../core/hosts/page/widget";

/** How long a site's search for options may take. */
const SEARCH_MS = 3000;
const POLL_MS = 25;

export type Native = HTMLSelectElement | HTMLInputElement;
/** `isNew`: a tag that the library has yet to make. */
export type Choice = Required<WidgetOption> & { group?: string; isNew?: boolean };

export interface Enhancer extends Pick<Widget, "element" | "parts" | "isLocked" | "onChange"> {
  control: Native;
  isMultiple: boolean;
  /** What is drawn as chosen. A placeholder has an empty `value`. */
  chosen(): Choice[];
  /** What can be chosen without a search. */
  offered(): Choice[];
  /** Whether the person can search the site for further options, or make up their own. */
  isOpenEnded?(): boolean;
  /** Searches for an option that is not offered, or makes it. */
  obtain?(label: string): Promise<Choice | undefined> | Choice | undefined;
  choose(choices: Choice[]): unknown;
}

export function wordsOf(text: unknown): string {
  return String(text ?? "")
    .replace(/\s+/g, " ")
    .trim();
}

export function choiceOf(option: HTMLOptionElement): Choice {
  return { label: wordsOf(option.label), value: option.value };
}

export function enabledOptions(select: HTMLSelectElement): Choice[] {
  return [...select.options]
    .filter((option) => !option.disabled && !option.closest("optgroup")?.disabled)
    .map(choiceOf);
}

export function optionsFor(select: HTMLSelectElement, choices: Choice[]): HTMLOptionElement[] {
  const values = choices.length > 0 || select.multiple ? choices.map(({ value }) => value) : [""];
  return values.flatMap((value) => [...select.options].find((option) => option.value === value) ?? []);
}

/** The one option with these words. Of two, neither can be taken for the one that was meant. */
export function labelled(choices: Choice[], label: string): Choice | undefined {
  const [first, ...others] = choices.filter((choice) => choice.label === label && choice.value !== "");
  return others.every(({ value }) => value === first?.value) ? first : undefined;
}

/** What `find` gives once a site's search has answered, or nothing if that takes too long. */
export async function searchResult<Found>(find: () => Found | undefined): Promise<Found | undefined> {
  const deadline = performance.now() + SEARCH_MS;
  while (find() === undefined && performance.now() < deadline) await new Promise((go) => setTimeout(go, POLL_MS));
  return find();
}

function labelsIn(value: WidgetValue): string[] {
  return [value]
    .flat()
    .filter((one) => typeof one === "string")
    .map(wordsOf)
    .filter(Boolean);
}

/** Where options share their words, each gets its group's name, or else a number. */
function toldApart(choices: Choice[], control: Native): Choice[] {
  const groupOf = ({ value, group }: Choice) =>
    group ?? [...control.querySelectorAll("option")].find((one) => one.value === value)?.closest("optgroup")?.label;
  const distinct = [...new Map(choices.map((choice) => [choice.value, choice])).values()];
  const byLabel = Map.groupBy(distinct, ({ label }) => label);
  return distinct.map((choice) => {
    const namesakes = byLabel.get(choice.label) ?? [];
    if (namesakes.length < 2) return choice;
    const group = groupOf(choice);
    const isToldByGroup = group && namesakes.every((one) => one === choice || groupOf(one) !== group);
    const number = namesakes.filter(({ value }) => value <= choice.value).length;
    return { ...choice, label: `${choice.label} (${isToldByGroup ? group : number})` };
  });
}

export function enhancedSelect(enhancer: Enhancer): Widget {
  const { control, element, parts, isMultiple, onChange } = enhancer;
  const isReal = ({ value }: Choice) => value !== "";
  const chosen = () => enhancer.chosen().filter(isReal);
  const known = () => toldApart([...enhancer.offered().filter(isReal), ...chosen()], control);
  /** Telling options apart takes a pass over them all, which is too slow for every keystroke. */
  let last = { key: "[]", choices: [] as Choice[] };

  function chosenOptions(): Choice[] {
    const now = chosen();
    const key = JSON.stringify(now);
    if (key !== last.key) {
      const all = known();
      last = { key, choices: now.map((choice) => all.find(({ value }) => value === choice.value) ?? choice) };
    }
    return last.choices;
  }

  /** A search may take a while. If the person has chosen something meanwhile, that stands. */
  async function obtainAndChoose(labels: string[], atHand: Choice[]): Promise<void> {
    const before = JSON.stringify(chosen());
    const choices: Choice[] = [];
    for (const label of labels) {
      const choice = labelled(atHand, label) ?? (await enhancer.obtain?.(label));
      if (!choice) return;
      choices.push(choice);
    }
    if (JSON.stringify(chosen()) === before) await enhancer.choose(choices);
  }

  return {
    control,
    element,
    parts,
    onChange,
    kind: isMultiple ? "choices" : "choice",
    get() {
      const labels = chosenOptions().map(({ label }) => label);
      return isMultiple && labels[0] ? labels : labels[0];
    },
    isInStep() {
      const shown = chosen().map(({ value }) => value);
      if (control instanceof HTMLInputElement) {
        // The page chooses what stands between the tags.
        return shown.length > 0 ? shown.every((value) => control.value.includes(value)) : control.value === "";
      }
      const sent = [...control.selectedOptions].map(({ value }) => value).filter(Boolean);
      return sent.length === shown.length && sent.every((value) => shown.includes(value));
    },
    set(value) {
      const labels = labelsIn(value);
      const atHand = known();
      const choices = labels.flatMap((label) => labelled(atHand, label) ?? []);
      return choices.length === labels.length ? enhancer.choose(choices) : obtainAndChoose(labels, atHand);
    },
    options: known,
    chosenOptions,
    hasMoreOptions: enhancer.isOpenEnded,
    isLocked: () => control.matches(":disabled") || enhancer.isLocked?.() === true,
  };
}
