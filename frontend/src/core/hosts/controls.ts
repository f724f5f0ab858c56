// Finds a form's controls by two attributes, so that focus and marks need no handler and no render for each field.

import { fieldNameOf, LIST_ITSELF, nameOf, type PathLike, toPath } from "../form/paths";
import { newId } from "../ids";
import type { Marks } from "../patches/marks";
import type { Unsubscribe } from "../store";
import { isPartOf, widgetOf } from "./page/widget";

const FORM = "data-codraft-form";
const FIELD = "data-codraft-field";

/** The boxes that hold something like half a date. The browser reports no value for them, and fires no event. */
export function halfTypedIn(root: ParentNode): HTMLInputElement[] {
  return [...root.querySelectorAll("input")].filter((input) => input.validity.badInput);
}

/** The controls of one draft, which all its assistants share. */
export class Controls {
  private readonly id = newId();
  private readonly selector = `[${FORM}="${this.id}"]`;
  private composing: Element | null = null;

  attributes(path: PathLike): Record<`data-${string}`, string> {
    return { [FORM]: this.id, [FIELD]: nameOf(toPath(path)) };
  }

  focused(): string[] {
    const composing = this.composing?.isConnected ? this.composing : null;
    const inUse = [document.activeElement, composing, ...halfTypedIn(document)];
    return inUse.flatMap((element) => this.fieldOf(element) ?? []);
  }

  halfTyped(): string[] {
    return halfTypedIn(document).flatMap((input) => this.fieldOf(input) ?? []);
  }

  isInForm = (element: Element): boolean =>
    Boolean(element.closest(this.selector) ?? element.closest("form")?.querySelector(this.selector));

  /** No draft knows of a half-typed value, so none would take it off the screen. */
  emptyHalfTyped(): void {
    for (const input of halfTypedIn(document)) if (input.closest(this.selector)) input.value = "";
  }

  /**
   * The name under which a mark in a list can be shown. A page may have one control for a whole list and none for its
   * fields, or the reverse.
   */
  shownOn = (name: string): string => {
    const names = this.all().map((control) => control.getAttribute(FIELD) ?? "");
    const list = fieldNameOf(name);
    if (list !== name) return names.includes(list) ? name : list;
    if (names.some((other) => `${other}.`.startsWith(`${name}.`))) return name;
    const around = names.findLast((other) => name.startsWith(`${other}.`));
    return around ? around + LIST_ITSELF : name;
  };

  watchComposition(): Unsubscribe {
    const note = (event: Event) => {
      this.composing = event.type === "compositionstart" ? (event.target as Element) : null;
    };
    const watching = new AbortController();
    for (const type of ["compositionstart", "compositionend"]) {
      document.addEventListener(type, note, { capture: true, signal: watching.signal });
    }
    return () => watching.abort();
  }

  /** Sets `data-codraft-mark` on each marked control, and takes it off the others. */
  paint(marks: Marks): void {
    for (const control of this.all()) {
      const mark = marks.of(control.getAttribute(FIELD) ?? "");
      // A widget's mark is on what the person sees of it, which is tagged as well.
      const isSeen = (widgetOf(control)?.element ?? control) === control;
      if (mark && isSeen) control.dataset.codraftMark = mark;
      else delete control.dataset.codraftMark;
    }
  }

  /** A list's own buttons, such as Add, belong to the list itself and to none of the fields in its rows. */
  private fieldOf(element: Element | null): string | undefined {
    if (!element) return undefined;
    const ofWidget = this.all().find((one) => {
      const widget = widgetOf(one);
      return widget && isPartOf(widget, element);
    });
    if (ofWidget) return ofWidget.getAttribute(FIELD) ?? undefined;
    const control = element.closest(this.selector);
    if (!control) return undefined;
    const isBesideFields = element.matches("button, fieldset") && control.querySelector(this.selector);
    return control.getAttribute(FIELD) + (isBesideFields ? LIST_ITSELF : "");
  }

  private all(): HTMLElement[] {
    return [...document.querySelectorAll<HTMLElement>(this.selector)];
  }
}
