/** A drawer that is only invisible is laid out already, and opens with no sign to the form. So it counts as open. */
export function isDisplayed(element: Element): boolean {
  const form = element.closest("form");
  const isInvisible = (one: Element | null) => one !== null && getComputedStyle(one).visibility === "hidden";
  if (isInvisible(element) && !isInvisible(form)) return false;
  for (let node: Element | null = element; node; node = node.parentElement) {
    const isFolded = node.parentElement?.matches("details:not([open])") && node.localName !== "summary";
    if (isFolded || node.hasAttribute("hidden") || getComputedStyle(node).display === "none") return false;
  }
  return true;
}
