// Where the focus goes in a form. What has it is always in sight, with its label and its error, above the sticky footer.

import type { Form } from "./form";

const GAP_PX = 12;

let lastFocused: WeakRef<HTMLElement> | undefined;

/** Moves the focus as a link to the element would, but to the middle of the view. A section is shown from its top. */
export function goTo(element: HTMLElement | null | undefined): void {
  element?.focus({ preventScroll: true });
  const field = element?.closest(".field");
  (field ?? element)?.scrollIntoView({ block: field ? "center" : "start" });
}

/** To the list of errors if there is one, and else to the first error. */
export function goToErrors({ element }: Form): void {
  goTo(element.current?.querySelector<HTMLElement>(".error-summary, [aria-invalid], [data-invalid]"));
}

/** A browser scrolls only to what is outside the view, and to it a control under the footer is inside. */
export function scrollClearOfFooter(focused: HTMLElement, footer: HTMLElement | null): void {
  // Coming back to the window focuses the same control again, from which the person may have scrolled away.
  const hasMoved = lastFocused?.deref() !== focused;
  lastFocused = new WeakRef(focused);
  // Scrolling between the press and the release of a mouse button would lose the click.
  const takesKeys = focused.tabIndex >= 0 && focused.matches(":focus-visible");
  if (!footer || footer.contains(focused) || !hasMoved || !takesKeys) return;
  const whole = focused.closest<HTMLElement>(".field") ?? focused;
  whole.style.scrollMarginBottom = `${footer.offsetHeight + GAP_PX}px`;
  whole.scrollIntoView({ block: "nearest" });
}
