// Django and Rails keep a removed row in the form, hidden and with a mark that tells the server to delete it.

import { isDisplayed } from "./displayed";
import { widgetOf } from "./widget";

/** The end of the mark's name. What comes before it begins the name of each control in the row. */
export const DELETION_MARK = /(?<=-)DELETE$|(?<=\]\[)_(destroy|delete)\]$|(?<=\]\.)(_destroy|(Is)?Deleted?)$/;

export function deletionMarksIn(controls: HTMLInputElement[]): HTMLInputElement[] {
  return controls.filter((control) => DELETION_MARK.test(control.getAttribute("name") ?? ""));
}

export function isSet(mark: HTMLInputElement): boolean {
  return mark.type === "checkbox" ? mark.checked : /^(1|true|on)$/i.test(mark.value);
}

export function controlsOfDeletedRows(controls: HTMLInputElement[]): HTMLInputElement[] {
  const isShown = (one: HTMLInputElement) =>
    widgetOf(one) ? isDisplayed(widgetOf(one)?.element ?? one) : one.type !== "hidden" && isDisplayed(one);
  return deletionMarksIn(controls)
    .filter(isSet)
    .flatMap((mark) => {
      const prefix = mark.name.replace(DELETION_MARK, "");
      const row = controls.filter((one) => one.getAttribute("name")?.startsWith(prefix));
      return row.some((one) => one !== mark && isShown(one)) ? [] : row;
    });
}
