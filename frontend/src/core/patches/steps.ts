// The page checks a patch again, and turns its operations into steps, sorted by slot.
// One bad operation refuses the whole patch.

import { getAt, isObject, nameOf, overlaps, type Path, setAt } from "../form/paths";
import { childOf } from "../form/slots";
import { asList } from "../form/values";
import { type Field, type FormManifest, type Operation, PATCH_OPERATIONS } from "../generated/wire";

/** An operation as the journal keeps it. */
export interface KeptOperation extends Operation {
  /** It came after a file, and with no quote. The broker makes a suggestion of that, however sure the agent is. */
  unquoted?: boolean;
}

/** An operation whose `path` starts at its slot. */
export interface Step extends KeptOperation {
  slot: string;
  /** The agent did not name this field. It set the object around it, and left this field out. */
  implied?: boolean;
}

const FORBIDDEN_KEYS: Path = ["__proto__", "constructor", "prototype"];

/** Whether a value names only what is declared and writable. */
function isWritable(field: Field | undefined, value: unknown): boolean {
  if (!field || field.disclosure === "never" || value === undefined) return false;
  if (field.kind === "json" || field.kind === "choice" || value === null) return true;
  if (field.kind === "list") return Array.isArray(value) && value.every((item) => isWritable(childOf(field, 0), item));
  if (field.kind !== "object") return typeof value !== "object";
  return isObject(value) && Object.entries(value).every(([key, inner]) => isWritable(childOf(field, key), inner));
}

/** An operation on an object becomes one step for each slot in it. */
function expand(field: Field, operation: KeptOperation, implied: boolean): Step[] {
  if (field.kind !== "object") return [{ ...operation, slot: field.name, path: [], implied }];
  return field.children.flatMap((child) => {
    const value = operation.op === "set" ? getAt(operation.value, [child.key]) : undefined;
    if (value !== undefined) return expand(child, { ...operation, value }, false);
    const stays = child.disclosure === "never" || (child.required && isObject(operation.value));
    const { reason, suggest, unquoted } = operation;
    return stays ? [] : expand(child, { op: "remove", path: [], reason, suggest, unquoted }, true);
  });
}

function stepsOf(manifest: FormManifest, operation: Operation): Step[] | null {
  const { op, path } = operation;
  if (!manifest.operations.includes(op) || path.some((key) => FORBIDDEN_KEYS.includes(key))) return null;
  let field = manifest.fields.find(({ key }) => key === path[0]);
  /** The outermost list that the path goes into. */
  let list: { field: Field; depth: number } | undefined;
  for (let depth = 1; field && depth < path.length; depth++) {
    if (field.kind !== "object") list ??= { field, depth };
    field = childOf(field, path[depth] ?? "");
  }
  if (!field || field.disclosure === "never") return null;
  if (op === "set" && !isWritable(field, operation.value)) return null;
  if (list) return [{ ...operation, slot: list.field.name, path: path.slice(list.depth) }];
  if (op === "remove" && field.required) return null;
  return expand(field, operation, false);
}

/** The steps for each slot, by its name. Null for a patch that must be refused. */
export function stepsBySlot(manifest: FormManifest, operations: readonly Operation[]): Map<string, Step[]> | null {
  if (operations.length > PATCH_OPERATIONS) return null;
  const names = operations.map(({ path }) => nameOf(path));
  const hasOverlap = names.some((name, index) => names.slice(0, index).some((other) => overlaps(name, other)));
  if (hasOverlap) return null;
  const steps = operations.flatMap((operation) => stepsOf(manifest, operation));
  return steps.every((step) => step !== null) ? Map.groupBy(steps, ({ slot }) => slot) : null;
}

/** The step that replaces all of a field. Steps never overlap, so there is then no other. */
export function wholeStep(steps: readonly Operation[]): Operation | undefined {
  return steps.find(({ path }) => path.length === 0);
}

/** The steps that go into one row or child, with paths that start there. */
export function stepsInto(steps: readonly Operation[], key: string | number): Operation[] {
  return steps.filter(({ path }) => path[0] === key).map((step) => ({ ...step, path: step.path.slice(1) }));
}

/**
 * The rows that a list has after steps that name positions, each with its own steps. A position means the list that
 * the agent saw, whatever else the patch removes. Any position past the end is a new row.
 */
export function rowsAfterSteps(length: number, steps: readonly Operation[]) {
  const named = steps.filter(({ op }) => op === "set").map(({ path }) => Number(path[0]));
  const positions = [...new Set([...Array(length).keys(), ...named])].sort((a, b) => a - b);
  const rows = positions.map((position) => ({ position, steps: stepsInto(steps, position) }));
  return rows.filter((row) => wholeStep(row.steps)?.op !== "remove");
}

/** What a value becomes. `remove` gives a field its default. */
export function afterSteps(field: Field, value: unknown, steps: readonly Operation[]): unknown {
  const whole = wholeStep(steps);
  if (whole) return whole.op === "set" ? whole.value : (field.empty ?? undefined);
  if (steps.length === 0 || (value === undefined && steps.every(({ op }) => op === "remove"))) return value;
  const { item } = field;
  if (item) {
    const list = asList(value);
    return rowsAfterSteps(list.length, steps).map((row) => afterSteps(item, list[row.position], row.steps));
  }
  return field.children.reduce((object, child) => {
    const inner = afterSteps(child, getAt(value, [child.key]), stepsInto(steps, child.key));
    return setAt(object, [child.key], inner);
  }, value);
}
