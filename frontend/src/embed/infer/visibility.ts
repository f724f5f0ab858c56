// Whether the person can see a field. This reads the layout, so it is not for every keystroke.

import { isDisplayed } from "../../core/hosts/page/displayed";
import { labelElementsOf } from "../../core/hosts/page/labels";
import { type Control, isTickable } from "../../core/hosts/page/match";
import { widgetOf } from "../../core/hosts/page/widget";

/** Further than this before the form's edge, a box was put there so that nobody sees it. */
const OFF_SCREEN_PIXELS = 500;

function isScrolledAway(element: Element, form: Element): boolean {
  for (let node: Element | null = element; node; node = node === form ? null : node.parentElement) {
    if (node.scrollTop || node.scrollLeft) return true;
  }
  return false;
}

/** Displayed, but moved off the screen, clipped to nothing or transparent, as traps for robots are. */
function isOutOfSight(element: Element, form: HTMLFormElement): boolean {
  const around = form.getBoundingClientRect();
  const box = element.getBoundingClientRect();
  if (around.width === 0) return false;
  const isBefore = Math.max(around.left - box.right, around.top - box.bottom) > OFF_SCREEN_PIXELS;
  if (getComputedStyle(element).opacity === "0") return true;
  for (let node: Element | null = element; node && node !== form; node = node.parentElement) {
    const { position, overflow, opacity, display, clip } = getComputedStyle(node);
    const { width, height } = node.getBoundingClientRect();
    const isLifted = position === "absolute" || position === "fixed";
    const clips = overflow !== "visible" && display !== "contents";
    if (clips && Math.min(width, height) <= 1) return true;
    if (isLifted && (opacity === "0" || /^rect\(([01]px,? ?){4}\)$/.test(clip))) return true;
    const isBeyond = box.left - around.right > OFF_SCREEN_PIXELS * 10;
    if (isLifted && (isBefore || isBeyond) && !isScrolledAway(element, form)) return true;
  }
  return false;
}

export function isShown(control: Control, form: HTMLFormElement): boolean {
  const drawn = widgetOf(control)?.element;
  if (drawn) return isDisplayed(drawn);
  // A styled checkbox or radio is hidden itself, and its label is what the person sees and clicks.
  const faces = isTickable(control) ? [control, ...labelElementsOf(control)] : [control];
  return faces.some((face) => isDisplayed(face) && !isOutOfSight(face, form));
}

/** A template row is never shown. Its list is, if the place where the template lies is. */
export function isListShown(template: Element): boolean {
  if (template.matches("template,script,[type=hidden]")) return isDisplayed(template.parentElement ?? template);
  let node: Element | null = template;
  while (node && !node.hasAttribute("hidden") && getComputedStyle(node).display !== "none") node = node.parentElement;
  return isDisplayed(node?.parentElement ?? template);
}
