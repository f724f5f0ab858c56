// Changes one control as a person would, so that whatever framework owns it sees the change. Each function says
// whether the control took it: a browser drops a date that is none, and a framework may put its own value back.

import { getAt } from "../../form/paths";
import { filledPaths } from "../../form/values";
import { type Control, isTickable } from "./match";
import { isPlaceholder } from "./options";

/** What a date or number box holds while it is half typed. The browser does not tell what that is. */
const UNFINISHED = "(unfinished)";
/** What a mask shows in a box that has no value, such as `+1 (___) ___-____`. */
const EMPTY_MASK = /^(?=.*__)(\+\d{1,3})?[^\p{L}\d]*$/u;
const DIAL_CODE = /^[^+\d]*(\+\d{1,4})\s*$/;
/** The cross in a text box. */
const CLEAR_BUTTON = ":scope > :is([role=button]:not(button, a), [type=button])[class*=-clear]";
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

/** A phone box may keep its number's dial code in a picker of countries before it. */
function dialCodeOf(box: Control): string | undefined {
  const picker = box.type === "tel" && box.previousElementSibling?.querySelector("button, [role=combobox]");
  return picker && !box.previousElementSibling?.querySelector("[name]")
    ? DIAL_CODE.exec(picker.textContent)?.[1]
    : undefined;
}

export function textIn(control: Control): string {
  if (control.validity?.badInput) return UNFINISHED;
  const text = String(control.value ?? "");
  if (!text || (control.localName === "input" && EMPTY_MASK.test(text))) return "";
  const code = text.startsWith("+") ? undefined : dialCodeOf(control);
  return code ? `${code} ${text}` : text;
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
export function fitted({ type, localName }: Pick<Control, "type" | "localName">, text: string): string {
  if (text === UNFINISHED) return "";
  if (type === "datetime-local" && WITH_ZONE.test(text) && !Number.isNaN(Date.parse(text))) {
    const offsetMs = new Date(text).getTimezoneOffset() * 60_000;
    return new Date(Date.parse(text) - offsetMs).toISOString().slice(0, 19);
  }
  // A one-line box would run the lines together.
  return localName === "input" && type !== "hidden" ? text.replace(/\s*[\r\n]\s*/g, " ") : text;
}

export function digitsOf(text: unknown): string {
  return String(text).replace(/\D/g, "");
}

export function type(control: Control, text: string): boolean {
  const before = control.value;
  const wanted = fitted(control, text);
  // A list is written whole, with any half-typed value that its other rows hold.
  if ([text, wanted].includes(textIn(control))) return true;
  if (isLocked(control) || (control.maxLength >= 0 && wanted.length > control.maxLength)) return false;
  // Inputmask redefines `value`, and takes a change made past that for a keystroke.
  if ("inputmask" in control) control.value = wanted;
  else setNatively(control, "value", wanted);
  const clamped = ["range", "color"].includes(control.type) && control.value !== wanted.toLowerCase();
  if (wanted.trim() && (clamped || !control.value)) {
    setNatively(control, "value", before);
    return false;
  }
  if (control.value === before) return true;
  const digits = digitsOf(control.value);
  announce(control);
  // A mask may not take even its own spelling, and read 1.500,50 as 1,50.
  return control.value !== before && digitsOf(control.value).includes(digits);
}

function clearButtonOf({ parentElement: frame }: Control): HTMLElement | undefined {
  const isOwnFrame = frame?.querySelectorAll("input, select, textarea").length === 1 && !frame.textContent.trim();
  return isOwnFrame ? (frame.querySelector<HTMLElement>(CLEAR_BUTTON) ?? undefined) : undefined;
}

/** Many pages format or store a value only when its box is left. */
export function typeAndLeave(box: Control, text: string): boolean {
  const before = box.value;
  // A picker may keep its date when its text is deleted.
  if (before && !text && !isLocked(box)) clearButtonOf(box)?.click();
  const isTaken = type(box, text);
  if (box.value !== before && box !== document.activeElement) leave(box);
  return isTaken;
}

/** Tells an element that it has lost the focus, which really stays where the person has it. */
export function leave(element: Element): void {
  element.dispatchEvent(new FocusEvent("blur"));
  element.dispatchEvent(new FocusEvent("focusout", { bubbles: true, composed: true }));
}

/**
 * No click unticks a radio, so no page expects it. Its listeners copy the radio's value into their state, and here they
 * are shown an empty one. Angular, Vue 2 and a Vue listener that is not `v-model` would not look, so nothing is done.
 */
function untickRadio(radio: Control): void {
  const symbols = Object.getOwnPropertySymbols(radio).map(({ description }) => description);
  const hasVueListener = symbols.includes("_vei") && !symbols.includes("_assign");
  let isInVue2 = false;
  for (let one: Element | null = radio; one; one = one.parentElement) isInVue2 ||= "__vue__" in one;
  if (hasVueListener || isInVue2 || radio.matches(".ng-valid, .ng-invalid")) return;
  // Vue keeps a radio's value in `_value`, and Svelte in `__value`.
  const properties = ["value", "_value", "__value"].filter((name) => name in radio);
  const own = properties.map((name) => [name, Object.getOwnPropertyDescriptor(radio, name)] as const);
  for (const name of properties) {
    const empty = typeof Reflect.get(radio, name) === "string" ? "" : null;
    Object.defineProperty(radio, name, { get: () => empty, set() {}, configurable: true });
  }
  setNatively(radio, "checked", false);
  // React listens for the click.
  announce(radio, ["click", "input", "change"]);
  for (const [name, descriptor] of own) {
    if (descriptor) Object.defineProperty(radio, name, descriptor);
    else Reflect.deleteProperty(radio, name);
  }
}

export function tick(control: Control, on: boolean): boolean {
  if (control.checked === on) return true;
  if (isLocked(control)) return false;
  if (control.localName !== "input") {
    setNatively(control, "checked", on);
    announce(control, ["click", "input", "change"]);
  } else if (on || control.type === "checkbox") control.click();
  else untickRadio(control);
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
