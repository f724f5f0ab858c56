// Takes what one user entered out of a form, for the next user of the page. That goes beyond the form's fields, to
// `never` fields, passwords, files and controls that are no field. None of their values is kept or sent.

import { isBlank } from "../../form/values";
import { announce, differsFromMarkup, isLocked, setNatively } from "./control";
import { type Control, controlsOf, elementsOf, isTickable } from "./match";
import { selectOf } from "./options";
import { type Widget, widgetOf } from "./widget";

const wipes = new WeakMap<Widget, number>();

/** How often a widget has been wiped. A write that was under way meanwhile must wipe it again. */
export function wipesOf(widget: Widget): number {
  return wipes.get(widget) ?? 0;
}

/** A widget does not tell what the page had given it, so it is emptied. */
export async function emptyWidget(widget: Widget): Promise<void> {
  if (widget.wipe) await widget.wipe();
  else if (!isBlank(widget.get())) await widget.set(widget.kind === "choices" ? [] : undefined);
}

function wipeWidget(widget: Widget): void {
  wipes.set(widget, wipesOf(widget) + 1);
  emptyWidget(widget).catch(console.error);
}

/** Chromium lets Undo and Redo bring back what was typed in a box, until the box is taken out of the page. */
function clearUndoHistory(control: Control): void {
  const hadFocus = control === document.activeElement;
  // A page's blur handler must not run in the middle of the move.
  if (hadFocus) control.blur();
  control.parentNode?.insertBefore(control, control.nextSibling);
  if (hadFocus) control.focus({ preventScroll: true });
}

/** Unlike a patch, this also changes a locked control: a site may lock its form while nobody is signed in. */
function wipeControl(control: Control, wasTypedIn: boolean): void {
  const select = selectOf(control);
  if (select) {
    for (const option of select.options) option.selected = option.defaultSelected;
  } else if (isTickable(control)) {
    setNatively(control, "checked", control.defaultChecked);
    // React hears of a tick through a click. A plain `Event` of that name does not tick the box again.
    announce(control, ["click"]);
  } else {
    // React keeps `defaultValue` the same as what was typed.
    setNatively(control, "value", wasTypedIn ? "" : (control.defaultValue ?? ""));
  }
  announce(control);
  if (!select && !isTickable(control)) clearUndoHistory(control);
}

/** The controls of a form that can hold what a user enters. */
export function wipeableControlsOf(form: HTMLFormElement): Control[] {
  const files = ([...elementsOf(form)] as Control[]).filter((one) => one.type === "file");
  return [...controlsOf(form), ...files];
}

/**
 * `typedIn` has the controls that have fired `input`. Text, ticks and half a date that came without that event are
 * noticed too. A select does not show whether a script chose its option, so all are reset if the form `mayBeRefilled`.
 */
export function wipeControls(controls: Control[], typedIn: WeakSet<EventTarget>, mayBeRefilled: boolean): void {
  const looksEntered = (control: Control) =>
    control.validity?.badInput || differsFromMarkup(control) || (mayBeRefilled && selectOf(control) !== undefined);
  const entered = controls.filter((control) => typedIn.has(control) || (looksEntered(control) && !isLocked(control)));
  for (const control of controls) {
    const widget = widgetOf(control);
    if (widget) wipeWidget(widget);
    else if (entered.includes(control)) wipeControl(control, typedIn.has(control));
  }
}
