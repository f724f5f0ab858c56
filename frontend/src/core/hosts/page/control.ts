// Changes one control as a person would, so that whatever framework owns it sees the change. Each function says
// whether the control took it: a browser drops a date that is none, and a framework may put its own value back.

import { getAt } from "../../form/paths";
import { filledPaths } from "../../form/values";
import { type Control, isTickable } from "./match";
import { isPlaceholder } from "./options";

/** What a date or number box holds while it is half typed. The browser does not tell what that is. */
const UNFINISHED = "(unfinished)";
const WITH_ZONE = /T.*(z|[+-]\d\d:\d\d)$/i;

/** React watches the element's own property, and takes a change made through it for no change. */
export function setNatively(control: Control, property: "value" | "checked", value: unknown): void {
  Reflect.set(Object.getPrototypeOf(control), property, value, control);
}

export function announce(control: Element, types = ["input", "change"]): void {
  for (const type of types) control.dispatchEvent(new Event(type, { bubbles: true, composed: type !== "change" }));
}

export function isLocked(control: Control): boolean {
  return control.matches(":disabled") || control.readOnly === true;
}

export function textIn(control: Control): string {
  return control.validity?.badInput ? UNFINISHED : String(control.value ?? "");
}

export function differsFromMarkup(control: Control): boolean {
  if (isTickable(control)) return control.checked !== control.defaultChecked;
  // These always have a value, even when the page gave them none.
  if (["range", "color"].includes(control.type)) return false;
  return control.defaultValue !== undefined && control.value !== control.defaultValue;
}

/** Whether the person has changed a control, as far as the browser tells once the events have passed. */
export function wasTypedIn(control: Control): boolean {
  if (control.matches(":user-valid, :user-invalid")) return true;
  // Those match only once a box has been left. Until then, typing leaves something to undo, and a script does not.
  const isFocused = control === document.activeElement;
  return isFocused && differsFromMarkup(control) && document.queryCommandEnabled?.("undo") === true;
}

export function holdsUnfinished(value: unknown): boolean {
  return filledPaths(value).some((path) => getAt(value, path) === UNFINISHED);
}

/** The text in a spelling that this kind of control accepts. */
function fitted({ type, localName }: Control, text: string): string {
  if (text === UNFINISHED) return "";
  if (type === "datetime-local" && WITH_ZONE.test(text) && !Number.isNaN(Date.parse(text))) {
    const offsetMs = new Date(text).getTimezoneOffset() * 60_000;
    return new Date(Date.parse(text) - offsetMs).toISOString().slice(0, 19);
  }
  // A one-line box would run the lines together.
  return localName === "input" && type !== "hidden" ? text.replace(/\s*[\r\n]\s*/g, " ") : text;
}

export function type(control: Control, text: string): boolean {
  const before = control.value;
  const wanted = fitted(control, text);
  // A list is written whole, with any half-typed value that its other rows hold.
  if ([text, wanted].includes(textIn(control))) return true;
  if (isLocked(control) || (control.maxLength >= 0 && wanted.length > control.maxLength)) return false;
  setNatively(control, "value", wanted);
  const clamped = ["range", "color"].includes(control.type) && control.value !== wanted.toLowerCase();
  if (wanted.trim() && (clamped || !control.value)) {
    setNatively(control, "value", before);
    return false;
  }
  if (control.value === before) return true;
  announce(control);
  return control.value !== before;
}

export function tick(control: Control, on: boolean): boolean {
  if (control.checked === on) return true;
  if (isLocked(control)) return false;
  if (control.localName === "input" && (on || control.type === "checkbox")) control.click();
  else {
    // No click unticks a radio, but a click is what React listens for.
    setNatively(control, "checked", on);
    announce(control, ["click", "input", "change"]);
  }
  return control.checked === on;
}

export function choose(select: HTMLSelectElement, options: HTMLOptionElement[]): boolean {
  const holds = () => [...select.options].every((option) => option.selected === options.includes(option));
  if (holds()) return true;
  if (select.matches(":disabled") || options.some((one) => !isPlaceholder(one) && one.matches(":disabled")))
    return false;
  if (select.multiple) for (const option of select.options) option.selected = options.includes(option);
  else select.selectedIndex = options[0]?.index ?? -1;
  announce(select);
  return holds();
}
