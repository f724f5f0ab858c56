// What the parts of an ARIA widget say and mean.

import type { Widget, WidgetOption } from "../../../core/hosts/page/widget";

const UNSPOKEN = "[aria-hidden=true], [hidden], svg, style, script";
const BLOCK = /^(div|p|li|br|small)$/;
const NATIVE = "input, select";
const CONCEALED = "[aria-hidden=true], [hidden], [type=hidden]";
const FIELD = "input, select, textarea, [role=combobox], [role=switch], [role=checkbox], [role=radiogroup]";

/** Also drops the zero-width space with which a library keeps an empty box from collapsing. */
export function tidy(text: string): string {
  return text.replace(/[\s\u200b]+/g, " ").trim();
}

function spokenText(node: Node): string {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element) || node.matches(UNSPOKEN)) return "";
  const text = [...node.childNodes].map(spokenText).join("");
  return BLOCK.test(node.localName) ? ` ${text} ` : text;
}

function wordsIn(element: Element): string {
  return tidy([...element.childNodes].map(spokenText).join(""));
}

export function referredTo(element: Element, attribute: string): HTMLElement[] {
  return (element.getAttribute(attribute)?.split(" ") ?? []).flatMap((id) => document.getElementById(id) ?? []);
}

/** The words of a radio or a checkbox, which are mostly beside it. */
export function nameOfBox(box: HTMLElement): string {
  const labels = [...((box as HTMLInputElement).labels ?? [])];
  const [label] = [...referredTo(box, "aria-labelledby"), ...labels];
  return (label && wordsIn(label)) || box.getAttribute("aria-label") || wordsIn(box) || (keyOf(box) ?? "");
}

/** What the site gets for an option, where the markup tells. */
export function keyOf(option: Element): string | undefined {
  return option.getAttribute("data-value") ?? option.getAttribute("value") ?? undefined;
}

export function asOption(option: Element): WidgetOption {
  return { label: wordsIn(option) || (option.getAttribute("aria-label") ?? ""), value: keyOf(option) };
}

export function optionsIn(list: Element | undefined): HTMLElement[] {
  const all = (root: Element | null | undefined, selector: string) => [
    ...(root?.querySelectorAll<HTMLElement>(selector) ?? []),
  ];
  // Ant Design's listbox is a stand-in for screen readers. The options that can be pressed are beside it.
  const beside = list?.closest(".ant-select-dropdown");
  return beside ? all(beside, ".ant-select-item-option") : all(list, "[role=option]");
}

export function isChosen(option: Element): boolean {
  return option.matches("[aria-selected=true], [aria-checked=true]");
}

export function isDisabled(element: Element): boolean {
  return element.matches(":disabled") || element.closest("[aria-disabled=true]") !== null;
}

export function isReadOnly(element: Element): boolean {
  return isDisabled(element) || element.matches("[aria-readonly=true]");
}

/** Only within `around`, because an open modal hides the whole page from screen readers. */
function isConcealed(control: Element, around: Element): boolean {
  const hider = control.closest("[aria-hidden=true]");
  return control.matches(CONCEALED) || (hider !== around && around.contains(hider));
}

/** Whether `around` holds a field that the person can see, apart from `widget`. */
export function holdsOtherField(around: Element, widget: Element): boolean {
  const isOther = (field: Element) => !isConcealed(field, around) && !widget.contains(field) && !field.contains(widget);
  return around.localName === "form" || [...around.querySelectorAll(FIELD)].some(isOther);
}

function concealedControlsIn(element: Element): Element[] {
  const controls = element.matches(NATIVE) ? [element] : [...element.querySelectorAll(NATIVE)];
  return controls.every((control) => isConcealed(control, element.parentElement ?? element)) ? controls : [];
}

/** The native controls that a library keeps out of sight beside a widget, so that a plain submit sends its value. */
export function mirrorsOf(widget: Element): Element[] {
  const { parentElement: parent, nextElementSibling: next } = widget;
  if (!parent) return [];
  const inside = [...widget.querySelectorAll(NATIVE)].filter((control) => control.matches(CONCEALED));
  const before: Element[] = [];
  for (let one = widget.previousElementSibling; one?.matches("input[hidden]"); one = one.previousElementSibling) {
    before.push(one);
  }
  if (next?.matches(":is(input, select)[aria-hidden=true]")) return [...inside, next];
  if (before[0] || holdsOtherField(parent, widget)) return [...inside, ...before];
  // Several names would be a row's hidden ids or the like, and none of them need be the widget's.
  const beside = [...parent.children].filter((one) => one !== widget).flatMap(concealedControlsIn);
  const names = new Set(beside.map((control) => control.getAttribute("name")?.replace(/\[\w*\]$/, "")).filter(Boolean));
  return names.size > 1 ? inside : [...inside, ...beside];
}

/** The name under which the site gets a widget's value. */
export function sentName(controls: Element[]): string | undefined {
  return controls.map((control) => control.getAttribute("name")).find(Boolean) ?? undefined;
}

/** ARIA widgets fire no events, but whatever changes their value changes their markup. */
export function onMarkupChange(element: Element, get: Widget["get"]): NonNullable<Widget["onChange"]> {
  return (listener) => {
    let before = String(get());
    const changes = new MutationObserver(() => {
      const now = String(get());
      if (now === before) return;
      before = now;
      listener();
    });
    changes.observe(element, { subtree: true, childList: true, characterData: true, attributes: true });
  };
}
