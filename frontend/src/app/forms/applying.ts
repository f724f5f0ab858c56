// Which fields the other answers rule out. The server decides the same in `forms/applying.py`, and both are held to the
// cases in `tests/forms/conditions.json`.

import { type Condition, type Field, type Fields, type FormManifest, getAt, nameOf, type Path } from "../../core";
import { writeAll } from "../../core/form/paths";
import { fieldAt, inside } from "../../core/form/slots";
import { asList, isBlank } from "../../core/form/values";
import { meansNoWhileUnticked } from "./values";

/** A field that is left out counts as empty, which may change others. Conditions that never settle are cut off here. */
const ROUNDS = 12;

/** Stands for text in a number's field, which only the server can read. */
const UNREAD = Symbol();

const known = new WeakMap<Fields, { manifest: FormManifest; leftOut: Map<string, Path> }>();

const withConditions = new WeakMap<FormManifest, Field[]>();

/** The path of each field that does not apply, by its name. */
export function leftOut(manifest: FormManifest, values: Fields): Map<string, Path> {
  const cached = known.get(values);
  if (cached?.manifest === manifest) return cached.leftOut;
  const conditional = fieldsWithConditions(manifest).flatMap((field) =>
    conditionalIn(field, getAt(values, [field.key]), [field.key]),
  );
  let found = new Map<string, Path>();
  for (let round = 0; round < ROUNDS; round++) {
    const read = reader(manifest, values, found);
    const ruledOut = conditional.filter(({ condition, path }) => holds(condition, path, read) === false);
    const isSettled = ruledOut.length === found.size && ruledOut.every(({ path }) => found.has(nameOf(path)));
    if (isSettled) break;
    found = new Map(ruledOut.map(({ path }) => [nameOf(path), path]));
  }
  known.set(values, { manifest, leftOut: found });
  return found;
}

export function withoutLeftOut(manifest: FormManifest, values: Fields): Fields {
  const held = [...leftOut(manifest, values).values()].filter((path) => getAt(values, path) !== undefined);
  const removals = held.map((path) => ({ path, value: undefined }));
  // Inner fields go first, or removing one would make its section again.
  return writeAll(values, removals.toReversed());
}

export function liesIn(leftOut: Map<string, Path>, path: Path): boolean {
  return path.some((_, position) => leftOut.has(nameOf(path.slice(0, position + 1))));
}

/** The top-level fields with a condition on or in them. A keystroke walks only these, and most forms have none. */
function fieldsWithConditions(manifest: FormManifest): Field[] {
  const hasCondition = (field: Field): boolean => Boolean(field.appliesWhen) || inside(field).some(hasCondition);
  const fields = withConditions.get(manifest) ?? manifest.fields.filter(hasCondition);
  withConditions.set(manifest, fields);
  return fields;
}

function conditionalIn(field: Field, value: unknown, path: Path): { condition: Condition; path: Path }[] {
  const { appliesWhen, item, children } = field;
  const within = item
    ? asList(value).flatMap((row, position) => conditionalIn(item, row, [...path, position]))
    : children.flatMap((child) => conditionalIn(child, getAt(value, [child.key]), [...path, child.key]));
  return appliesWhen ? [{ condition: appliesWhen, path }, ...within] : within;
}

/** Reads a value as the server will have it. */
function reader(manifest: FormManifest, values: Fields, leftOut: Map<string, Path>): (path: Path) => unknown {
  return (path) => {
    if (liesIn(leftOut, path)) return undefined;
    const field = fieldAt(manifest, path)?.field;
    const value = getAt(values, path);
    if (field && meansNoWhileUnticked(field)) return value ?? false;
    if (typeof value !== "string") return value;
    const isReadByServer = field && ["integer", "number", "json"].includes(field.kind);
    return isReadByServer && value.trim() ? UNREAD : asBranchValue(field, value.trim());
  };
}

function asBranchValue(field: Field | undefined, text: string): string {
  const meant = field?.branchValues?.filter((value) => value.toLowerCase() === text.toLowerCase());
  return (meant?.length === 1 && meant[0]) || text;
}

/** Undefined where only the server can tell. */
function holds(condition: Condition, path: Path, read: (path: Path) => unknown): boolean | undefined {
  const { test, of = [], depth = 0, keys = [], values = [] } = condition;
  if (test === "all" || test === "any" || test === "not") {
    const parts = of.map((part) => holds(part, path, read));
    if (test === "all" && parts.includes(false)) return false;
    if (test === "any" && parts.includes(true)) return true;
    if (parts.includes(undefined)) return undefined;
    return test === "not" ? !parts[0] : test === "all";
  }
  const value = read([...path.slice(0, depth), ...keys]);
  if (test === "filled") return value === false || !isBlank(value);
  if (value === UNREAD) return undefined;
  if (test === "among") return values.includes(value);
  if (test === "includes") return asList(value).some((item) => values.includes(trimmed(item)));
  if (typeof value !== "number") return false;
  return test === "atLeast" ? value >= Number(values[0]) : value <= Number(values[0]);
}

function trimmed(value: unknown): unknown {
  return typeof value === "string" ? value.trim() : value;
}
