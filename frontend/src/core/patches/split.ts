// The page checks a patch again, and sorts its operations by slot. One bad operation refuses them all.

import { getAt, isObject, nameOf, overlaps, type Path } from "../form/paths";
import { type Field, type FormManifest, type Operation, PATCH_OPERATIONS } from "../generated/wire";

/** An operation whose `path` starts at its slot. `implied` clears a field that a new parent object leaves out. */
export interface Step extends Operation {
  slot: string;
  implied?: boolean;
}

const FORBIDDEN: Path = ["__proto__", "constructor", "prototype"];

export function childOf(field: Field, key: string | number): Field | undefined {
  if (field.kind === "list") return Number.isInteger(key) && Number(key) >= 0 ? (field.item ?? undefined) : undefined;
  return field.children.find((child) => child.key === key);
}

/** Whether a value names only what is declared and writable. */
function isWritable(field: Field | undefined, value: unknown): boolean {
  if (!field || field.disclosure === "never") return false;
  if (field.kind === "json" || value === null) return true;
  if (field.kind === "list") return Array.isArray(value) && value.every((item) => isWritable(childOf(field, 0), item));
  if (field.kind !== "object") return value !== undefined && (field.kind === "choice" || typeof value !== "object");
  return isObject(value) && Object.entries(value).every(([key, inner]) => isWritable(childOf(field, key), inner));
}

function expand(field: Field, operation: Operation, implied: boolean): Step[] {
  if (field.kind !== "object") return [{ ...operation, slot: field.name, path: [], implied }];
  return field.children.flatMap((child) => {
    const value = operation.op === "set" ? getAt(operation.value, [child.key]) : undefined;
    if (value !== undefined) return expand(child, { ...operation, value }, false);
    const stays = child.disclosure === "never" || (child.required && isObject(operation.value));
    const { reason, suggest } = operation;
    return stays ? [] : expand(child, { op: "remove", path: [], reason, suggest }, true);
  });
}

function stepsOf(manifest: FormManifest, operation: Operation): Step[] | null {
  const { op, path } = operation;
  if (!manifest.operations.includes(op) || path.some((key) => FORBIDDEN.includes(key))) return null;
  let field = manifest.fields.find(({ key }) => key === path[0]);
  let slot: { field: Field; depth: number } | undefined;
  for (let depth = 1; field && depth < path.length; depth++) {
    if (field.kind !== "object") slot ??= { field, depth };
    field = childOf(field, path[depth] ?? "");
  }
  if (!field || field.disclosure === "never") return null;
  if (op === "set" ? !isWritable(field, operation.value) : field.required && !slot) return null;
  return slot
    ? [{ ...operation, slot: slot.field.name, path: path.slice(slot.depth) }]
    : expand(field, operation, false);
}

/** The steps for each slot, by its name; null for a patch that must be refused. */
export function split(manifest: FormManifest, operations: readonly Operation[]): Map<string, Step[]> | null {
  if (operations.length > PATCH_OPERATIONS) return null;
  const names = operations.map(({ path }) => nameOf(path));
  if (names.some((name, index) => names.slice(0, index).some((other) => overlaps(name, other)))) return null;
  const bySlot = new Map<string, Step[]>();
  for (const operation of operations) {
    const steps = stepsOf(manifest, operation);
    if (!steps) return null;
    for (const step of steps) bySlot.set(step.slot, [...(bySlot.get(step.slot) ?? []), step]);
  }
  return bySlot;
}
