// Switches, checkboxes, and groups of radios or checkboxes that are drawn with ARIA roles.

import type { Adapter, Widget } from "../../../core/hosts/page/widget";
import { press, until } from "./gestures";
import { keepingFocus } from "./keepFocus";
import {
  holdsOtherField,
  isDisabled,
  isReadOnly,
  keyOf,
  mirrorsOf,
  nameOfBox,
  onMarkupChange,
  sentName,
} from "./markup";

/** A native box needs no adapter, unless a library sets its state for it, with no event. */
const TOGGLE = ":is([role=switch], [role=checkbox]):not(input), input[role=switch][aria-checked]";
const RADIO = "[role=radio]:not(input)";
const CHECKBOX = "[role=checkbox], input[type=checkbox]:not([role=switch], [aria-hidden=true], [hidden])";
const OTHER_FIELD =
  "textarea, [role=switch], [role=combobox], :is(input, select):not([type=checkbox], [type=hidden], [aria-hidden=true])";
const SET_APART = "[role=group], [data-codraft-disclosure], [data-codraft-ignore]";

function allIn(root: Element, selector: string): HTMLElement[] {
  return [...root.querySelectorAll<HTMLElement>(selector)];
}

function isOn(box: HTMLElement): boolean {
  return box instanceof HTMLInputElement ? box.checked : box.getAttribute("aria-checked") === "true";
}

async function turn(box: HTMLElement, on: boolean): Promise<void> {
  if (isOn(box) === on || isDisabled(box)) return;
  await press(box);
  await until(() => isOn(box) === on);
}

function toggle(box: HTMLElement): Widget {
  const parent = box.parentElement;
  const isDrawnByParent = box.localName === "input" && parent && !holdsOtherField(parent, box);
  const get = () => isOn(box);
  return {
    control: box,
    element: isDrawnByParent ? parent : box,
    parts: () => mirrorsOf(box),
    name: sentName([box, ...mirrorsOf(box)]),
    kind: "boolean",
    get,
    set: (value) => keepingFocus(() => turn(box, value === true)),
    isLocked: () => isReadOnly(box),
    onChange: onMarkupChange(box, get),
  };
}

function group(element: HTMLElement, kind: "choice" | "choices"): Widget {
  const boxes = () => allIn(element, kind === "choice" ? RADIO : CHECKBOX);
  const get = () => {
    const chosen = boxes().filter(isOn).map(nameOfBox);
    return kind === "choice" ? chosen[0] : chosen;
  };
  const set = async (wanted: unknown[]) => {
    const isWanted = (box: HTMLElement) => wanted.includes(nameOfBox(box));
    if (boxes().filter(isWanted).length < wanted.length) return;
    // A group may allow only so many, so boxes are unticked first. No press empties a radio group.
    if (kind === "choices") for (const box of boxes()) if (!isWanted(box)) await turn(box, false);
    for (const box of boxes()) if (isWanted(box)) await turn(box, true);
  };
  return {
    control: element,
    element,
    parts: () => mirrorsOf(element),
    name: sentName(mirrorsOf(element)),
    kind,
    get,
    set: (value) => keepingFocus(() => set([value ?? []].flat())),
    options: () => boxes().flatMap((box) => (isDisabled(box) ? [] : { label: nameOfBox(box), value: keyOf(box) })),
    isLocked: () => isReadOnly(element) || boxes().every(isDisabled),
    onChange: onMarkupChange(element, get),
  };
}

/** Checkboxes with names of their own are fields of their own, and native ones that share a name need no adapter. */
function isOneList(candidate: Element): boolean {
  const boxes = allIn(candidate, CHECKBOX);
  if (boxes.length < 2 || candidate.querySelector(`${OTHER_FIELD}, ${SET_APART}`)) return false;
  const names = new Set(allIn(candidate, "input").map((input) => input.getAttribute("name") || undefined));
  if (boxes.every((box) => box.localName !== "input")) return names.size <= 1;
  return names.size === 1 && names.has(undefined);
}

export const adapter: Adapter = (form) => [
  ...allIn(form, `[role=radiogroup]:has(${RADIO})`).map((element) => group(element, "choice")),
  ...allIn(form, "[role=group]")
    .filter(isOneList)
    .map((element) => group(element, "choices")),
  ...allIn(form, TOGGLE).map(toggle),
];
