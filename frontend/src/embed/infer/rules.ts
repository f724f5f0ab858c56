// A field's type and bounds, from its control's attributes or its widget's kind.

import { facesOf } from "../../core/hosts/page/labels";
import type { Control } from "../../core/hosts/page/match";
import { type WidgetKind, widgetOf } from "../../core/hosts/page/widget";
import type { Schema } from "./definition";
import { anchored } from "./patterns";

/** `notes` say in words what the schema cannot, or must not enforce. */
export interface Rules {
  schema: Schema;
  notes: string[];
}

const CHOICE: Schema = { type: "string", "x-codraft": { options: "page" } };
const CHOICES: Schema = { type: "array", items: CHOICE, uniqueItems: true };
const SPELLINGS: Record<string, [Partial<Schema>, string?]> = {
  date: [{ format: "date" }],
  time: [{ format: "time" }],
  // The format `date-time` demands a zone, which such a box does not have.
  "datetime-local": [
    { pattern: "^\\d{4}-\\d{2}-\\d{2}T\\d{2}:\\d{2}(:\\d{2}(\\.\\d+)?)?(Z|[+-]\\d{2}:\\d{2})?$" },
    "A local date and time, as YYYY-MM-DDTHH:MM.",
  ],
  month: [{ pattern: "^\\d{4}-(0[1-9]|1[0-2])$" }, "A month, as YYYY-MM."],
  week: [{ pattern: "^\\d{4}-W(0[1-9]|[1-4]\\d|5[0-3])$" }, "An ISO week, as YYYY-Www."],
  color: [{ pattern: "^#[0-9a-fA-F]{6}$" }, "A colour, as #rrggbb."],
};
const TYPES_OF_WIDGETS: Partial<Record<WidgetKind, string>> = { dateTime: "datetime-local", richText: "textarea" };

function numberIn(faces: Element[], ...attributes: string[]): number | undefined {
  const written = attributes.flatMap((name) => faces.map((face) => face.getAttribute(name)?.trim())).find(Boolean);
  // Component libraries write the largest safe integer, or Infinity, for no bound.
  return written && Math.abs(Number(written)) < 1e15 ? Number(written) : undefined;
}

function numberSchema(control: Control): Schema {
  const faces = facesOf(control);
  const isRange = control.type === "range";
  const minimum = numberIn(faces, "min", "aria-valuemin") ?? (isRange ? 0 : undefined);
  const maximum = numberIn(faces, "max", "aria-valuemax") ?? (isRange ? 100 : undefined);
  const bounds = (minimum ?? -Infinity) <= (maximum ?? Infinity) ? { minimum, maximum } : {};
  // A widget's step is what its arrows add. Without validation, the default step of 1 binds nobody either.
  const isDrawn = widgetOf(control) || control.matches("[role=spinbutton]");
  const isFree = isDrawn || control.getAttribute("step")?.toLowerCase() === "any";
  const step = numberIn(faces, "step") ?? (control.form?.noValidate && !isRange ? 0 : 1);
  if (isFree || step <= 0) return { type: "number", ...bounds };
  const isWhole = Number.isInteger(step) && Number.isInteger(minimum ?? 0);
  // Steps count from the minimum, and `multipleOf` from zero.
  const stepsToMinimum = (minimum ?? 0) / step;
  const countsFromZero = Math.abs(stepsToMinimum - Math.round(stepsToMinimum)) < 1e-9;
  return {
    type: isWhole ? "integer" : "number",
    ...bounds,
    multipleOf: countsFromZero && step !== 1 ? step : undefined,
  };
}

function isMasked(control: Control): boolean {
  const hasSign = control.getAttributeNames().some((name) => /mask|cleave/.test(name)) || "inputmask" in control;
  return hasSign || /__/.test(control.getAttribute("placeholder") ?? "");
}

function textRules(control: Control, type: string): Rules {
  const length = (name: string) => {
    const written = numberIn([control], name);
    return written !== undefined && Number.isInteger(written) && written > 0 ? written : undefined;
  };
  const isMany = type === "email" && control.hasAttribute("multiple");
  const pattern = type === "textarea" || isMany ? undefined : anchored(control.getAttribute("pattern"));
  const maxLength = length("maxlength");
  const minLength = (length("minlength") ?? 0) <= (maxLength ?? Infinity) ? length("minlength") : undefined;
  const notes = [
    isMany && "Email addresses, with commas between them.",
    type === "tel" && "A phone number.",
    type === "textarea" && "It may have several lines.",
    control.hasAttribute("list") && "The page suggests values, and takes others too.",
  ].filter((note) => typeof note === "string");
  // A mask adds its own brackets and dashes, so the bounds hold for what it makes of a value and not for the value.
  if (isMasked(control)) {
    const result = pattern ? `, to match ${pattern}` : "";
    return { schema: { type: "string" }, notes: [...notes, `The page reformats what is entered${result}.`] };
  }
  const format = type === "url" ? "uri" : type === "email" && !isMany ? "email" : undefined;
  return { schema: { type: "string", format, pattern, minLength, maxLength }, notes };
}

/** `isGroup`: the field is several checkboxes or radios, each of which is one option. */
export function rulesOf(control: Control, isGroup: boolean): Rules {
  const kind = widgetOf(control)?.kind;
  const isTextBox = /^(text|email|url|tel|search|textarea)$/.test(control.type);
  const ownType = control.localName === "textarea" ? "textarea" : control.type;
  const type = !kind || (kind === "text" && isTextBox) ? ownType : (TYPES_OF_WIDGETS[kind] ?? kind);
  const only = (schema: Schema) => ({ schema: structuredClone(schema), notes: [] });
  if (type === "choices" || type === "select-multiple" || (type === "checkbox" && isGroup)) return only(CHOICES);
  if (type === "choice" || type === "select-one" || type === "radio") return only(CHOICE);
  const isCustomSwitch = !kind && control.localName.includes("-") && "checked" in control;
  if (type === "boolean" || type === "checkbox" || isCustomSwitch) return only({ type: "boolean" });
  if (type === "number" || type === "range") return only(numberSchema(control));
  const [spelling, note] = SPELLINGS[type] ?? [];
  if (!spelling) return textRules(control, type);
  return { schema: { type: "string", ...spelling }, notes: note ? [note] : [] };
}

/** The earliest and latest date or time, in words: JSON Schema has no keyword for them. */
export function dateBoundsOf(control: Control): string[] {
  if (!Object.hasOwn(SPELLINGS, control.type)) return [];
  const [min, max] = [control.getAttribute("min"), control.getAttribute("max")];
  return [min ? `Not before ${min}.` : "", max ? `Not after ${max}.` : ""].filter(Boolean);
}

export function isRequired(controls: Control[]): boolean {
  const faces = controls.flatMap(facesOf);
  const says = "[required],[aria-required=true],[data-val-required]:not([type=checkbox])";
  const group = controls[0]?.closest("[role=radiogroup]");
  // Element Plus says so only by a class on the form item.
  return (
    [...faces, group].some((face) => face?.matches(says)) ||
    Boolean(controls[0]?.closest(".el-form-item")?.matches(".is-required"))
  );
}
