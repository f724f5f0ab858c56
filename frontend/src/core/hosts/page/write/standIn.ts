// A library that no adapter knows hides a native control, and draws something in its place. A write to that control
// counts only if this stand-in follows it. A control in a wizard's step or a tab that is not displayed has none.

import { type Control, isTickable } from "../match";
import { essenceOf } from "./spelling";

/** What stands beside a control without standing for it. */
const PROSE = "label, legend, p, br, hr, small, h1, h2, h3, h4, h5, h6, codraft-button, [type=submit], [type=reset]";
const NAMED = ":is(input:not([type=hidden]), select, textarea)[name], [data-codraft-form]";

function isSeen(element: Element): boolean {
  const { width, height, right } = element.getBoundingClientRect();
  const { visibility, opacity, clip, clipPath, display } = getComputedStyle(element);
  if (display === "contents") return [...element.children].some(isSeen);
  const isClipped = /^rect\(([01]px,? ?){4}\)/.test(clip) || /^inset\((50|100)%/.test(clipPath);
  return width > 2 && height > 2 && right + scrollX > -999 && visibility === "visible" && opacity !== "0" && !isClipped;
}

function holdsOtherField(element: Element, controls: Element[]): boolean {
  const named = [element, ...element.querySelectorAll(NAMED)].filter((one) => one.matches(NAMED));
  return named.some((one) => !controls.includes(one));
}

function standInsOf(control: Control, controls: Control[]): Element[] {
  const isCovering = isTickable(control) && control.getBoundingClientRect().width > 2;
  if (isCovering || (isTickable(control) && [...(control.labels ?? [])].some(isSeen))) return [];
  if (isSeen(control)) return [];
  // The control may be hidden with a wrapper of its own. One that also hides a label or a field is a part of the form.
  let hidden: Element = control;
  while (hidden.parentElement && !hidden.parentElement.getClientRects()[0]) {
    hidden = hidden.parentElement;
    if (hidden.querySelector("label, legend, button") || holdsOtherField(hidden, controls)) return [];
  }
  if (hidden.localName === "label") return [];
  const parent = hidden.parentElement;
  const isAlone = parent && parent.localName !== "form" && !holdsOtherField(parent, controls);
  const near = isAlone ? [...parent.children] : [hidden.previousElementSibling, hidden.nextElementSibling];
  return near.flatMap((one) => {
    const isSubmit = one instanceof HTMLButtonElement && one.type === "submit" && !isAlone;
    return one && !isSubmit && !one.matches(PROSE) && !holdsOtherField(one, controls) && isSeen(one) ? one : [];
  });
}

/** How the stand-in of a field's controls looks. */
export interface Look {
  text: string;
  markup: string;
}

/** `undefined` if the controls have no stand-in. */
export function lookOfStandIn(controls: Control[]): Look | undefined {
  const elements = controls.flatMap((control) => standInsOf(control, controls));
  if (elements.length === 0) return undefined;
  const texts = elements.flatMap((element) => {
    const boxes = [element, ...element.querySelectorAll("input, textarea")].filter((one) =>
      one.matches("input, textarea"),
    );
    // biome-ignore lint/performance/useDomNodeTextContent: only the text that is displayed counts
    return [(element as HTMLElement).innerText, ...boxes.filter(isSeen).map((box) => (box as Control).value)];
  });
  return { text: essenceOf(texts.join()), markup: elements.map(({ outerHTML }) => outerHTML).join() };
}

/**
 * Whether a stand-in has followed a write of these words. It may spell them in its own way, as "2 selected" or as a
 * date. One that always shows all its options, or no text at all, can only mark the one that is chosen.
 */
export function hasFollowed(before: Look, now: Look, words: string[], mustShowWords: boolean): boolean {
  const showsWords = words.every((one) => now.text.includes(essenceOf(one)));
  if (now.text === before.text) return now.markup !== before.markup && (showsWords || now.text === "");
  return showsWords || (!mustShowWords && now.text !== "");
}
