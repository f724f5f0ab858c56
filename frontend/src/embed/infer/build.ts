// Builds the definition: all of the earlier one, and the fields that the page has shown since.

import { tidy } from "../../core/hosts/page/labels";
import type { Schema } from "./definition";
import { DESCRIPTION_CHARACTERS, follow, schemaOfField, setDisclosure, TITLE_CHARACTERS } from "./fieldSchema";
import { isDatePart, type Step } from "./names";
import type { PageField } from "./pageField";
import { isRequired } from "./rules";
import { titleOf } from "./sections";
import type { Survey } from "./survey";
import { clip, inWords, withoutNumbers } from "./text";
import { isListShown, isShown } from "./visibility";

// The server's limits. That on bytes is a request's, less room for the rest of the request.
const FIELDS = 2000;
const BYTES = 450_000;
const INSTRUCTIONS_CHARACTERS = 2000;

export interface Built {
  definition: Schema;
  /** Why a field of the page is not in the definition. */
  leftOut: Map<PageField, string>;
}

export function schemaAlong(root: Schema, path: Step[]): Schema | undefined {
  const child = (at: Schema | undefined, { key, isRow }: Step) => {
    if (isRow) return at?.items;
    return at?.properties && Object.hasOwn(at.properties, key) ? at.properties[key] : undefined;
  };
  return path.reduce(child, root);
}

/** Lists and objects count too, because they take as much of the server's memory. */
function countFields(schema: Schema): number {
  const inside = schema.items ? [schema.items] : Object.values(schema.properties ?? {});
  return inside.reduce((sum, one) => sum + 1 + countFields(one), 0);
}

function bytesOf(schema: unknown): number {
  return new TextEncoder().encode(JSON.stringify(schema)).length;
}

function containerFor(step: Step, rest: Step[], field: PageField): Schema {
  const kind: Schema = rest[0]?.isRow ? { type: "array" } : { type: "object", properties: {} };
  if (step.isRow) return kind;
  const holdsOneField = rest.every(({ isRow }) => isRow) || (isDatePart(field.name) && rest.length === 1);
  // "form" is the prefix of a Django formset that was given none.
  const section = step.key === "form" && kind.type === "array" ? (field.sections[0]?.title ?? "Rows") : "";
  const title = step.title || withoutNumbers(holdsOneField ? field.label : section) || inWords(step.key);
  return { ...kind, title: clip(title, TITLE_CHARACTERS) || undefined, "x-place": step.place };
}

function insert(root: Schema, path: Step[], field: PageField, schema: Schema): void {
  let parent = root;
  for (const [at, step] of path.entries()) {
    const rest = path.slice(at + 1);
    const made = rest.length > 0 ? containerFor(step, rest, field) : Object.assign(schema, { "x-place": step.place });
    const child = schemaAlong(parent, [step]) ?? made;
    if (step.isRow) parent.items = child;
    else if (parent.properties) parent.properties[step.key] = child;
    if (rest.length === 0 && !step.isRow && isRequired(field.controls)) {
      parent.required = [...(parent.required ?? []), step.key];
    }
    parent = child;
  }
}

function dropRequirement(root: Schema, path: Step[]): void {
  const parent = schemaAlong(root, path.slice(0, -1));
  if (!parent?.required) return;
  const required = parent.required.filter((key) => key !== path.at(-1)?.key);
  parent.required = required.length > 0 ? required : undefined;
}

function describeForm(definition: Schema, form: HTMLFormElement, { scrub }: Survey): void {
  definition.title ??= clip(titleOf(form, scrub), TITLE_CHARACTERS) || "Form";
  definition.description ??=
    clip(form.getAttribute("data-codraft-description") ?? "", DESCRIPTION_CHARACTERS) || undefined;
  const instructions = clip(tidy(form.getAttribute("data-codraft-instructions")), INSTRUCTIONS_CHARACTERS);
  if (instructions) definition["x-codraft"] = { ...definition["x-codraft"], instructions };
}

export function build(form: HTMLFormElement, found: Survey, paths: Map<PageField, Step[]>, earlier: Schema): Built {
  const definition = structuredClone(earlier);
  describeForm(definition, form, found);
  const leftOut = new Map<PageField, string>();
  const nameOf = (path: Step[]) => JSON.stringify(path.map(({ key, isRow }) => (isRow ? 0 : key)));
  const placeOf = ([field, path]: [PageField, Step[]]) => [nameOf(path.slice(0, -1)), field.label, field.part].join();
  const byLabel = Map.groupBy(paths, placeOf);
  let count = countFields(definition);
  let bytes = bytesOf(definition);

  for (const rows of Map.groupBy(paths, ([, path]) => nameOf(path)).values()) {
    const [first, path] = rows[0] as [PageField, Step[]];
    const fields = rows.map(([field]) => field);
    const key = path.findLast(({ isRow }) => !isRow)?.key ?? "";
    let schema = schemaAlong(definition, path);
    if (schema) {
      // Rows may differ among themselves, so none of them speaks for the list.
      const isInList = path.some(({ isRow }) => isRow);
      if (!isInList) follow(schema, first);
      if (!isInList && !isRequired(first.controls)) dropRequirement(definition, path);
    } else {
      const shown = fields.find(({ template, controls }) =>
        template ? isListShown(template) : controls.some((control) => isShown(control, form)),
      );
      const isAmbiguous = byLabel.get(placeOf([first, path]))?.length !== 1;
      schema = shown && schemaOfField(shown, path, isAmbiguous, found.scrub);
      const added = path.filter((_, at) => !schemaAlong(definition, path.slice(0, at + 1))).length;
      // The steps to a field are counted again for each, which errs on the safe side.
      const size = schema ? bytesOf([schema, path, path]) : 0;
      if (!shown || !schema || count + added > FIELDS || bytes + size > BYTES) {
        const reason = shown
          ? "The form is over the server's limits."
          : "It is not displayed. It joins the form once it is.";
        for (const field of fields) leftOut.set(field, reason);
        continue;
      }
      count += added;
      bytes += size;
      insert(definition, path, shown, schema);
      // The tick that the person gave a list does not cover what its rows have gained since.
      const joinsKnownList = path.some(({ isRow }, at) => isRow && schemaAlong(earlier, path.slice(0, at)));
      if (joinsKnownList) setDisclosure(schema, key, "opt_in");
    }
    for (const { disclosure } of fields) setDisclosure(schema, key, disclosure);
  }
  // This drops the keys that hold nothing.
  return { definition: JSON.parse(JSON.stringify(definition)), leftOut };
}
