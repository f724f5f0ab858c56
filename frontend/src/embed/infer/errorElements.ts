// Tells the elements that hold error messages from the labels, hints and wrappers that are only styled as faulty.

import { HEADING, holdsField, looksLikeError } from "../../core/hosts/page/labels";

const SUMMARY =
  "#error_explanation,#errorExplanation,.validation-summary-errors,[class*=error-summary],.errorlist.nonfield," +
  ".errorlist.nonform,.errornote,.alert-danger,.alert-error";
const GOOD_NEWS = /success|info|notice|warning/i;

/** The lists of a whole form's errors. */
export function summariesIn(root: Element): Element[] {
  // Rails' scaffold gives its summary a colour and nothing else to know it by.
  const headings = [...root.querySelectorAll(HEADING)].filter((one) =>
    /errors? prohibited/.test(one.textContent ?? ""),
  );
  const unmarked = headings.flatMap(({ parentElement }) => parentElement ?? []);
  return [...root.querySelectorAll(SUMMARY), ...unmarked].filter((summary) => !holdsField(summary));
}

export function isMessage(element: Element): boolean {
  if (!looksLikeError(element) || holdsField(element) || element.querySelector("label:not(.error)")) return false;
  if (element.closest("button,a,legend,[contenteditable]") || GOOD_NEWS.test(element.getAttribute("class") ?? ""))
    return false;
  const label = element.closest("label");
  if (!label) return true;
  // jQuery Validation draws a message as a label. Any other label is one only in colour.
  if (label === element)
    return (
      label.id.endsWith("-error") ||
      (label.matches(".error") && ((label.control as HTMLInputElement | null)?.labels?.length ?? 0) > 1)
    );
  return holdsField(label);
}

export function isInMessage(element: Element, summaries: Element[]): boolean {
  for (let node: Element | null = element; node && !holdsField(node); node = node.parentElement) {
    if (summaries.includes(node) || isMessage(node)) return true;
  }
  return false;
}
