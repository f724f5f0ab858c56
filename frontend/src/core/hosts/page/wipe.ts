// Takes what one user entered out of a form, for the next user of the page. That goes beyond the form's fields, to
// `never` fields, passwords, files and controls that are no field. None of their values is kept or sent.

import { announce, isLocked, setNatively } from "./control";
import { isChanged, selectOf } from "./domValues";
import { type Control, controlsOf, elementsOf, isTickable } from "./match";

/** Unlike a patch, this also changes a locked control: a site may lock its form while nobody is signed in. */
function wipeControl(control: Control): void {
  const select = selectOf(control);
  if (select) {
    for (const option of select.options) option.selected = option.defaultSelected;
  } else if (isTickable(control)) {
    setNatively(control, "checked", control.defaultChecked);
    // React hears of a tick through a click. A plain `Event` of that name does not tick the box again.
    announce(control, ["click"]);
  } else {
    // React keeps `defaultValue` the same as what was typed.
    setNatively(control, "value", "");
  }
  announce(control);
}

/**
 * `typedIn` has the controls that have fired `input`. Text, ticks and half a date that came without that event are noticed too.
 * A select does not show whether a script chose its option, so all are reset if the browser has `restored` the form.
 */
export function wipeControls(form: HTMLFormElement, typedIn: WeakSet<EventTarget>, restored: boolean): void {
  const looksEntered = (control: Control) =>
    control.validity?.badInput || isChanged(control) || (restored && selectOf(control) !== undefined);
  const files = ([...elementsOf(form)] as Control[]).filter((one) => one.type === "file");
  const entered = [...controlsOf(form), ...files].filter(
    (control) => typedIn.has(control) || (looksEntered(control) && !isLocked(control)),
  );
  for (const control of entered) wipeControl(control);
}
