/**
 * Whether a form shows an element, or would if the form itself were shown. A form in a closed dialog has the same
 * fields as in an open one.
 */
export function isDisplayed(element: Element): boolean {
  const form = element.closest("form");
  const isInvisible = (one: Element | null) => one !== null && getComputedStyle(one).visibility === "hidden";
  if (isInvisible(element) && !isInvisible(form)) return false;
  for (let node: Element | null = element; node && node !== form; node = node.parentElement) {
    const isFolded = node.parentElement?.matches("details:not([open])") && node.localName !== "summary";
    if (isFolded || node.hasAttribute("hidden") || getComputedStyle(node).display === "none") return false;
  }
  return true;
}
