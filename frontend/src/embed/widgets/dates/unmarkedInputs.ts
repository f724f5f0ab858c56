// Some pickers leave no mark on their input. Which input is theirs shows only by trying to open a calendar from it.

const ABOUT_DATES = /date|datum|fecha|day|time|when|pick|calendar|birth|dob|from|until|start|end|yy/i;
const OTHER_WIDGETS = ".flatpickr-input, .flatpickr-input + input, .hasDatepicker, [role=combobox], [role=searchbox]";

/** The form's text boxes: those that look like a date's, and the others. */
export function textBoxesOf(form: HTMLFormElement): { likely: HTMLInputElement[]; others: HTMLInputElement[] } {
  const boxes = [...form.querySelectorAll("input")].filter(
    (input) => input.type === "text" && !input.hidden && !input.matches(OTHER_WIDGETS),
  );
  const isLikely = ({ readOnly, name, id, className, placeholder, labels }: HTMLInputElement) =>
    readOnly || ABOUT_DATES.test([name, id, className, placeholder, labels?.[0]?.textContent].join(" "));
  return { likely: boxes.filter(isLikely), others: boxes.filter((input) => !isLikely(input)) };
}

/** An event for the input's own listeners. It does not bubble to the rest of the page. */
export function signal(input: HTMLInputElement, type: "click" | "focus" | "blur"): void {
  input.dispatchEvent(new Event(type));
}
