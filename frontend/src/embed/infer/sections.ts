// The headings and legends that a control stands under, and the form's own title.

import { isDisplayed } from "../../core/hosts/page/displayed";
import { ariaLabelOf, HEADING, holdsField, labelIn, nameOfGroup } from "../../core/hosts/page/labels";
import { childrenOf } from "./childrenOf";
import type { Scrub } from "./echoes";
import { isInMessage, summariesIn } from "./errorElements";

export interface Section {
  element: Element;
  title: string;
}

const GROUP = "fieldset,[role=group],[role=radiogroup],section[aria-label],section[aria-labelledby]";
/** Django's admin shows the name of the record here, which is often a person's. */
const RECORD_NAME = "#content > h1 + h2";

/** An editor's content has headings too, and so has a summary of errors. */
function isSitesOwn(heading: Element, summaries: Element[]): boolean {
  const preview = heading.closest("[class*=preview]");
  return (
    !heading.matches(RECORD_NAME) &&
    !heading.closest("[contenteditable]") &&
    !(preview && !holdsField(preview)) &&
    !isInMessage(heading, summaries)
  );
}

function headingIn(element: Element, summaries: Element[]): Element | undefined {
  const headings = element.matches(HEADING) ? [element] : [...element.querySelectorAll(HEADING)];
  return headings.findLast((heading) => isSitesOwn(heading, summaries));
}

/** Gives the sections around an element, from the innermost. */
export function createSectionFinder(form: HTMLFormElement, scrub: Scrub): (element: Element) => Section[] {
  const summaries = summariesIn(form);
  const headingsBefore = new Map<Element, Element | undefined>();

  /** The last heading among the earlier siblings. One that stands with fields of its own is theirs alone. */
  function headingBefore(element: Element): Element | undefined {
    if (!headingsBefore.has(element)) {
      let last: Element | undefined;
      for (const sibling of childrenOf(element.parentElement)) {
        headingsBefore.set(sibling, last);
        if (!holdsField(sibling) && !sibling.matches("legend,[hidden]")) last = headingIn(sibling, summaries) ?? last;
      }
    }
    return headingsBefore.get(element);
  }

  return (start) => {
    const sections: Section[] = [];
    for (let node: Element | null = start; node && node !== form && form.contains(node); node = node.parentElement) {
      if (node !== start && node.matches(GROUP)) sections.push({ element: node, title: nameOfGroup(node) });
      const heading = headingBefore(node);
      if (heading) sections.push({ element: heading, title: labelIn(heading) });
    }
    const scrubbed = sections.map(({ element, title }) => ({ element, title: scrub(element, "section", title) }));
    return scrubbed.filter(({ title }) => title);
  };
}

/** The form's accessible name, or the heading that opens it or stands just before it. */
export function titleOf(form: HTMLFormElement, scrub: Scrub): string {
  const summaries = summariesIn(form.parentElement ?? form);
  const headings = [...form.querySelectorAll(HEADING)].filter((one) => isSitesOwn(one, summaries));
  const [first] = headings;
  const isOnlyOfItsRank = headings.filter(({ localName }) => localName === first?.localName).length === 1;
  let heading = isOnlyOfItsRank && first && opens(form, first) ? first : undefined;
  for (let node: Element | null = form; node && !heading; node = node.parentElement) {
    for (let before = node.previousElementSibling; before && !heading; before = before.previousElementSibling) {
      if (before.matches("nav,aside,form") || holdsField(before)) continue;
      const found = headingIn(before, summaries);
      if (found && (isDisplayed(found) || !isDisplayed(node))) heading = found;
    }
  }
  return scrub(form, "title", ariaLabelOf(form) || labelIn(heading));
}

function opens(form: HTMLFormElement, heading: Element): boolean {
  for (let node: Element | null = heading; node && node !== form; node = node.parentElement) {
    for (let before = node.previousElementSibling; before; before = before.previousElementSibling) {
      if (holdsField(before)) return false;
    }
  }
  return true;
}
