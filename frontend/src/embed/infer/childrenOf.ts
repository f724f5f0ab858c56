/** A control that is named "children" hides its form's own property. */
export function childrenOf(parent: Element | null): Element[] {
  const children: Element[] = [];
  for (let child = parent?.firstElementChild; child; child = child.nextElementSibling) children.push(child);
  return children;
}
