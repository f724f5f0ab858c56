// Some pickers leave no mark on their input. Which input is theirs shows only by trying to open a calendar from it.

const ABOUT_DATES = /(?<!up|candi|vali)date|datum|fecha|picker|calendar|birth|yyyy/i;
const OTHER_WIDGETS = ".flatpickr-input, .flatpickr-input + input, .hasDatepicker, [role=combobox], [role=searchbox]";

export function textBoxesOf(form: HTMLFormElement): HTMLInputElement[] {
  return [...form.querySelectorAll("input")].filter(
    (input) => input.type === "text" && !input.hidden && !input.matches(OTHER_WIDGETS),
  );
}

export function looksLikeDateBox({ name, id, className, placeholder, labels }: HTMLInputElement): boolean {
  return ABOUT_DATES.test([name, id, className, placeholder, labels?.[0]?.textContent].join(" "));
}

/** An event for the input's own listeners. It does not bubble to the rest of the page. */
export function signal(input: HTMLInputElement, type: "click" | "focus" | "blur"): void {
  input.dispatchEvent(new Event(type));
}
