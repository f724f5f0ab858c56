// Derives a form's definition from its controls. No value, default or option goes into it, because it is pinned, and
// is sent before the person has consented to anything.

import { nameOf, type Path } from "../../core/form/paths";
import { ownNameOf } from "../../core/hosts/page/labels";
import { type Control, elementsOf } from "../../core/hosts/page/match";
import { UNDECLARED } from "../../core/hosts/page/values";
import { build, schemaAlong } from "./build";
import type { Definition, Schema } from "./definition";
import { assignKeys } from "./keys";
import { isPlaceholder, type Step, stepsOf } from "./names";
import { settleRows } from "./rows";
import { survey } from "./survey";
import { whileUnchanged } from "./whileUnchanged";
import { labelOfField } from "./wording";

export type { Definition } from "./definition";
export { errorTextOf, showsErrors } from "./errorText";

const NOTHING: Schema = { type: "object", properties: {} };

/** The definition that was last derived for each form. */
const definitions = new WeakMap<HTMLFormElement, Schema>();

function locate(form: HTMLFormElement, earlier: Schema) {
  const found = survey(form, earlier);
  settleRows(found.fields, earlier);
  return { found, paths: assignKeys(found.fields, earlier) };
}

/** Keeps every field of `earlier` under its key, and no more open than it was. It is equal to it if nothing is new. */
export function derive(form: HTMLFormElement, earlier?: Definition): Definition {
  const before = (earlier as Schema | undefined) ?? NOTHING;
  const { found, paths } = locate(form, before);
  const { definition } = build(form, found, paths, before);
  definitions.set(form, definition);
  return definition;
}

function pathsIn(form: HTMLFormElement, definition: Schema): Map<Control, Path> {
  const { found, paths } = locate(form, definition);
  const byControl = new Map<Control, Path>();
  const keysOf = (steps: Step[]) => steps.map(({ key }) => key);
  /** A control that is no field still tells its row that the row holds more than is read. */
  const noteInRow = (control: Control, steps: Step[]) => {
    const row = steps.slice(0, steps.findLastIndex(({ isRow }) => isRow) + 1);
    if (row.length > 0 && row.length < steps.length) byControl.set(control, [...keysOf(row), UNDECLARED]);
  };
  for (const [field, path] of paths) {
    if (field.template) continue;
    // A control may have become a secret since the definition was made.
    const isNewSecret =
      field.disclosure === "never" && schemaAlong(definition, path)?.["x-codraft"]?.disclosure !== "never";
    for (const control of field.controls) {
      if (isNewSecret) noteInRow(control, path);
      else byControl.set(control, keysOf(path));
    }
  }
  const fieldNames = new Set(found.fields.map(({ name }) => name));
  for (const { control } of found.skipped) {
    const name = ownNameOf(control);
    const steps = stepsOf(name);
    if (!fieldNames.has(name) && !steps.some(isPlaceholder)) noteInRow(control, steps);
  }
  return byControl;
}

/** Where a control is in a definition, by default the one that was last derived for its form. */
export function pathOf(control: Control, given?: Definition): Path | undefined {
  const form = control.form || control.closest("form");
  if (!form) return undefined;
  const definition = (given as Schema | undefined) ?? definitions.get(form) ?? NOTHING;
  return whileUnchanged(form, definition, () => pathsIn(form, definition)).get(control);
}

/** What was derived and what was skipped, and why, for a developer. It holds no field's value. */
export function describe(form: HTMLFormElement) {
  const earlier = definitions.get(form) ?? NOTHING;
  const { found, paths } = locate(form, earlier);
  const { definition, leftOut } = build(form, found, paths, earlier);
  const nameAlong = (path: Step[]) => path.map(({ key, isRow }) => (isRow ? "*" : nameOf([key]))).join(".");
  const derived = [...paths].filter(([field]) => !leftOut.has(field));
  const fields = [...Map.groupBy(derived, ([, path]) => nameAlong(path))].map(([name, rows]) => {
    const [field, path] = rows[0] as (typeof derived)[number];
    const schema = schemaAlong(definition, path) as Schema;
    const isChoice = (schema.items ?? schema)["x-codraft"]?.options;
    const disclosure = schema["x-codraft"]?.disclosure;
    return {
      name,
      control: field.name,
      label: schema.title ?? "",
      type: isChoice ? (schema.items ? "choices" : "choice") : (schema.format ?? schema.type),
      required: schemaAlong(definition, path.slice(0, -1))?.required?.includes(path.at(-1)?.key ?? "") ?? false,
      disclosure: disclosure ?? "by name",
      ...(disclosure === "never" && field.secretBecause ? { reason: field.secretBecause } : {}),
    };
  });
  const files = ([...elementsOf(form)] as Control[]).filter(({ type }) => type === "file");
  const skipped = [
    ...found.skipped.map(({ control, label, reason }) => ({ name: ownNameOf(control), label, reason })),
    ...files.map((file) => ({ name: file.name, label: labelOfField([file], false), reason: "It is a file input." })),
    ...[...leftOut].map(([{ name, label }, reason]) => ({ name, label, reason })),
  ];
  return { fields, skipped, definition: definition as Definition };
}
