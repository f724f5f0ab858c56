// A widget is a field that a library draws in place of a native control: an enhanced select, a date picker, an editor.
// One element stands for it among the form's controls. The elements that it is made of are no fields of their own.

import { createSignal } from "../../store";

export type WidgetKind =
  "text" | "richText" | "number" | "date" | "dateTime" | "time" | "boolean" | "choice" | "choices";

/** An option's words, and what the site gets for it, where the widget tells. */
export interface WidgetOption {
  label: string;
  value?: string;
}

/**
 * Text as plain text, with a line for each paragraph. A number as text. Dates and times in ISO 8601, with no zone.
 * A choice is an option's `label`, and choices are a list of them. `undefined` is no value.
 */
export type WidgetValue = string | string[] | boolean | undefined;

export interface Widget {
  /** Stands for the widget among the form's controls: the native control that the site gets, if there is one. */
  control: HTMLElement;
  /** All that the person sees of it. Focus inside it is focus in the field, and marks are drawn on it. */
  element: HTMLElement;
  /** Its other elements outside `element`, such as a calendar at the end of the page. Focus there counts too. */
  parts?(): Element[];
  kind: WidgetKind;
  /** What the person sees. It is called on every keystroke in the form, so it must be cheap and change nothing. */
  get(): WidgetValue;
  /** Whether the site would get what the person sees. Without it, the two are taken to be one. */
  isInStep?(): boolean;
  /** Enters a value as the person would. It need not check: the value is read back, and put back if it is wrong. */
  set(value: WidgetValue): unknown;
  /** The options that can be chosen now. `undefined` while they are not known. */
  options?(): WidgetOption[] | undefined;
  /** Finds the options of a widget that draws them only while it is open. It leaves the widget and the focus as they were. */
  loadOptions?(): Promise<void>;
  /** The options that `get` names, where that is cheaper than listing them all. */
  chosenOptions?(): WidgetOption[];
  /** Whether it takes more than its `options`: it searches the site, or the person may make up their own. */
  hasMoreOptions?(): boolean;
  /** Empties it for the next user of the page, with all that its own Undo or this script's could bring back. */
  wipe?(): unknown;
  isLocked?(): boolean;
  /** For changes that come with no `input` or `change` event. */
  onChange?(listener: () => void): void;
  /** For a field that the site has registered: what it says of the field, in place of what the page's markup says. */
  name?: string;
  label?: string;
  /** In place of `set`, for a widget that takes a value in its field's own type. */
  setTyped?(value: unknown): unknown;
}

/** Finds one library's widgets in a form. It is called again whenever the form's elements have changed, or at `searchAgain`. */
export type Adapter = (form: HTMLFormElement, searchAgain?: () => void) => Widget[];

const NO_WIDGETS: readonly Widget[] = [];
const byForm = new WeakMap<HTMLFormElement, Widget[]>();
const byControl = new WeakMap<Element, Widget>();

/** Tells of a form whose widgets have come, gone or been replaced. */
export const widgetsChanged = createSignal<HTMLFormElement>();
/** Tells of a widget's `onChange`, whoever caused it. */
export const widgetEdited = createSignal<Widget>();

/** Runs the page's or a library's code. If that throws, the error is logged and the result is `undefined`. */
export function attempt<T>(call: () => T): T | undefined {
  try {
    return call();
  } catch (error) {
    console.error(error);
    return undefined;
  }
}

export function isPartOf(widget: Widget, element: Element): boolean {
  return [widget.control, widget.element, ...(widget.parts?.() ?? [])].some((one) => one.contains(element));
}

export function widgetsIn(form: HTMLFormElement): readonly Widget[] {
  return byForm.get(form) ?? NO_WIDGETS;
}

export function widgetOf(control: Element): Widget | undefined {
  return byControl.get(control);
}

/** The widget that an element stands for, or is a part of. */
export function widgetAround(form: HTMLFormElement, element: Element): Widget | undefined {
  return widgetOf(element) ?? widgetsIn(form).find((widget) => isPartOf(widget, element));
}

/** Of two widgets that claim one element, the earlier stands. The list is the same object until the widgets change. */
export function setWidgets(form: HTMLFormElement, found: Widget[]): void {
  const before = widgetsIn(form);
  const widgets: Widget[] = [];
  for (const widget of found) {
    const overlaps = (other: Widget) =>
      other.control === widget.control ||
      other.element.contains(widget.element) ||
      // A field that the site has registered also stands against a widget around it.
      (other.setTyped && widget.element.contains(other.element));
    if (widgets.some(overlaps)) continue;
    // A widget that is known already is kept, with whatever it has learned, such as its options.
    const known = widgetOf(widget.control);
    const isKnown =
      known?.element === widget.element && known.kind === widget.kind && known.setTyped === widget.setTyped;
    widgets.push(isKnown ? known : widget);
  }
  if (widgets.length === before.length && widgets.every((widget, at) => widget === before[at])) return;
  for (const { control } of before) byControl.delete(control);
  for (const widget of widgets) byControl.set(widget.control, widget);
  byForm.set(form, widgets);
  for (const widget of widgets) {
    if (!before.includes(widget)) attempt(() => widget.onChange?.(() => widgetEdited.emit(widget)));
  }
  widgetsChanged.emit(form);
}
