// Finds a page's dialogs, whichever library draws them.

import { DIALOG } from "../hosts";

/** Bootstrap gives its modal and its offcanvas a role only while they are open. */
export const ANY_DIALOG = `${DIALOG}, .modal[tabindex], .modal:has(> .modal-dialog), .offcanvas`;

export const isFixed = (element: Element) => getComputedStyle(element).position === "fixed";

export function isShown(element: Element): boolean {
  return element.checkVisibility({ visibilityProperty: true });
}

/** Whether an open dialog shuts off the rest of the page. A date picker or a cookie banner may be a dialog, and does not. */
export function isModal(dialog: Element): boolean {
  // One that is closed may be only transparent, or out of the window.
  if (dialog.closest("[aria-hidden=true], [inert]")) return false;
  if (dialog.matches(":modal, [aria-modal=true], .modal")) return true;
  // Radix, and MUI before version 6, say so only by what they do to everything else.
  const { body } = document;
  const isHidden = (other: Element) =>
    other.matches("[aria-hidden=true], [inert]") && other.matches(":has(input, button, a)") && isShown(other);
  return (
    getComputedStyle(body).pointerEvents === "none" || (isFixed(overlayOf(dialog)) && [...body.children].some(isHidden))
  );
}

/** What places a dialog in the window: the outermost fixed element around it, or else the dialog itself. */
export function overlayOf(dialog: Element): Element {
  if (dialog.matches(":modal")) return dialog;
  let overlay = dialog;
  for (let around = dialog.parentElement; around && around !== document.body; around = around.parentElement) {
    if (isFixed(around)) overlay = around;
  }
  return overlay;
}

/**
 * Where a click counts as inside a dialog. That is the dialog, unless it is only a wrapper around fixed layers, as in
 * Headless UI. Then it is the panel: the first element on the way to the controls that has a background.
 */
export function boxOf(dialog: Element): Element {
  if (dialog.clientHeight > 0) return dialog;
  let box = dialog;
  while (getComputedStyle(box).backgroundColor === "rgba(0, 0, 0, 0)") {
    const [only, another] = box.querySelectorAll(":scope > :not(form):has(button, input)");
    if (!only || another) break;
    box = only;
  }
  return box;
}
