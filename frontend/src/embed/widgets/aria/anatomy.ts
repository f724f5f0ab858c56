// The parts of a combobox, what kind of field it is, and what it shows. The roles name only the text box and the
// list. The rest is told by where it stands, and by the words that libraries agree on in their class names.

import { componentsAround } from "../frameworks/reactComponents";
import { holdsOtherField, mirrorsOf, tidy } from "./markup";

export interface Anatomy {
  /** The element with the role. */
  combobox: HTMLElement;
  /** Its text box, which may be read-only. */
  input: HTMLInputElement | undefined;
  /** The frame around the text box, the chosen values and the icons. */
  frame: HTMLElement;
  /** The button that opens the list, if there is one apart from the combobox itself. */
  opener: HTMLElement | undefined;
}

interface DrawnValue {
  holder: Element;
  text: string;
}

/** How many elements a library may wrap around the text box, within its frame. */
const FRAME_DEPTH = 5;
export const ICON = "svg, button, i, [role=button]";
export const CLEARER = ":is([aria-label*='clear' i], [title*='clear' i], [class*='clear' i]):not(input, :has(input))";
const OPENER =
  "button:is([aria-haspopup], [aria-expanded], [aria-controls]), :is(button, [role=button])[tabindex='-1']";
/** Element Plus draws the chosen value in its placeholder's element too. */
const PLACEHOLDER =
  "[data-placeholder], [class*='placeholder' i]:not([class*=':'], .el-select__placeholder), .is-transparent";
/** On the frame itself, a class such as Tailwind's `placeholder-gray-400` says nothing of what it shows. */
const SHOWS_PLACEHOLDER = "[data-placeholder], [class$=-placeholder], [class*='-placeholder ']";
const DECORATION =
  "[class*='adornment' i], [class*='prefix' i], [class*='suffix' i], [class*='avatar' i], [class*='icon' i]:empty";
const NO_VALUE = `${PLACEHOLDER}, ${DECORATION}, [aria-hidden=true], [hidden], [aria-live], [role=listbox], label, svg, i, select`;
const ARROW_OR_CROSS = /^[×✕✖▾▼▴▲⌄⌃↓↑]?$/;
export const MULTIPLE =
  "[aria-multiselectable=true], [class*=-multiple], [class*=is-multi], [class*=MultiSelect], .p-multiselect";

function hasBorder(element: Element): boolean {
  const { borderBottomWidth, boxShadow } = getComputedStyle(element);
  return Number.parseFloat(borderBottomWidth) > 0 || /\d/.test(boxShadow);
}

function frameAround(input: HTMLElement): HTMLElement {
  const follows = (icon: Element) => input.compareDocumentPosition(icon) === Node.DOCUMENT_POSITION_FOLLOWING;
  let around: HTMLElement | null = input;
  for (let depth = 0; around && depth <= FRAME_DEPTH; depth++, around = around.parentElement) {
    if (around.querySelector("label") || holdsOtherField(around, input)) break;
    if (hasBorder(around) || [...around.querySelectorAll(ICON)].some(follows)) return around;
  }
  return input;
}

export function anatomyOf(combobox: HTMLElement): Anatomy {
  const input =
    combobox instanceof HTMLInputElement
      ? combobox
      : (combobox.querySelector<HTMLInputElement>("input:not([type=hidden], [aria-hidden=true])") ?? undefined);
  const frame = input === combobox ? frameAround(combobox) : combobox;
  const candidates = input ? [...frame.querySelectorAll(OPENER), frame.nextElementSibling] : [];
  const isOpener = (one: Element | null) =>
    one?.matches(OPENER) &&
    !one.matches(`${CLEARER}, [role=combobox]`) &&
    input?.compareDocumentPosition(one) === Node.DOCUMENT_POSITION_FOLLOWING;
  return { combobox, input, frame, opener: candidates.findLast(isOpener) as HTMLElement | undefined };
}

/** The frame, with the icons that a library draws over it from beside it. */
export function withIcons(frame: HTMLElement): HTMLElement {
  const parent = frame.parentElement;
  if (!parent || parent.querySelector("label") || holdsOtherField(parent, frame)) return frame;
  return textsIn(parent).every(({ holder }) => frame.contains(holder)) ? parent : frame;
}

/** The elements whose own text is a chosen value, or a part of one. */
export function drawnValuesIn(frame: Element): DrawnValue[] {
  return frame.matches(SHOWS_PLACEHOLDER) ? [] : textsIn(frame);
}

function textsIn(element: Element): DrawnValue[] {
  const texts = [...element.childNodes].map((node) => (node instanceof Text ? node.data : ""));
  const text = tidy(texts.join(""));
  const inner = [...element.children].filter((child) => !child.matches(NO_VALUE)).flatMap(textsIn);
  return ARROW_OR_CROSS.test(text) ? inner : [{ holder: element, text }, ...inner];
}

/** Whether React was given one of these settings for the combobox. */
function hasSetting({ combobox }: Anatomy, ...names: string[]): boolean {
  const components = componentsAround(combobox, (ancestor) => holdsOtherField(ancestor, combobox));
  return components.some(({ props }) => names.some((name) => props[name]));
}

export function takesSeveral(anatomy: Anatomy): boolean {
  const { frame } = anatomy;
  let wrapper: Element = frame;
  while (wrapper.parentElement && !holdsOtherField(wrapper.parentElement, frame)) wrapper = wrapper.parentElement;
  const isMarked = wrapper.contains(frame.closest(MULTIPLE)) || frame.querySelector(MULTIPLE) !== null;
  return isMarked || hasSetting(anatomy, "multiple", "isMulti");
}

/** The text box, if the person can type in it. */
export function searchBoxOf({ input }: Anatomy): HTMLInputElement | undefined {
  return input?.matches("[readonly], [aria-readonly=true], [inputmode=none]") ? undefined : input;
}

/** A text box whose list only offers completions. What is typed in it is the value. */
export function isFreeText(anatomy: Anatomy): boolean {
  const { frame, opener } = anatomy;
  const input = searchBoxOf(anatomy);
  if (!input || hasSetting(anatomy, "searchable")) return false;
  if (hasSetting(anatomy, "freeSolo")) return true;
  const drawsValue = frame.querySelector(PLACEHOLDER) !== null || drawnValuesIn(frame).length > 0;
  if (drawsValue || (!input.name && mirrorsOf(frame).length > 0)) return false;
  // A plain submit sends a named box's text, whatever it is.
  return !opener || (input.name !== "" && !hasSetting(anatomy, "options"));
}
