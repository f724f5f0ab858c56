// Derives a form's definition from its controls. No value, default or option goes into it.

import type { Path } from "../../core/form/paths";
import { type Control, controlsOf, notePasswords, wasPassword } from "../../core/hosts/page/match";
import { widgetOf } from "../../core/hosts/page/widget";

export { errorTextOf, showsErrors } from "./errorText";

export type Definition = Record<string, unknown>;

export function pathOf(control: Control): Path | undefined {
  const name = control.getAttribute("name");
  return name && (control.type !== "hidden" || widgetOf(control)) ? [name] : undefined;
}

function schemaOf(control: Control): Definition {
  if (wasPassword(control)) return { type: "string", "x-codraft": { disclosure: "never" } };
  if (control.type === "checkbox") return { type: "boolean" };
  if (control.type === "number") return { type: "number" };
  const isChoice = control.type === "radio" || control.localName === "select";
  return isChoice ? { type: "string", "x-codraft": { options: "page" } } : { type: "string" };
}

export function derive(form: HTMLFormElement, earlier?: Definition): Definition {
  notePasswords(form);
  const found = controlsOf(form).flatMap((control) => (pathOf(control) ? [[control.name, schemaOf(control)]] : []));
  return { type: "object", properties: { ...Object.fromEntries(found), ...(earlier?.properties as object) } };
}

export function describe(form: HTMLFormElement) {
  return { definition: derive(form) };
}
