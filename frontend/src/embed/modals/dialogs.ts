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
