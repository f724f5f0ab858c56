// The parts of a value that the agent is not shown.

import { shareJson } from "../form/json";
import { getAt, isObject, type Path } from "../form/paths";
import { locate, type Values } from "../form/rows";
import { childOf, fieldAt, isHidden } from "../form/slots";
import { asList, isBlank, isUnread } from "../form/values";
import type { Field, FormManifest } from "../generated/wire";
import { addressOf, type Change } from "./change";

/**
 * Whether a value has a part that the agent is not shown. A hidden field counts whether or not it is filled, so that a
 * receipt tells the agent nothing about it.
 */
export function holdsUnshared(field: Field, value: unknown, opened: string[]): boolean {
  const { kind, item, children } = field;
  if (kind === "json") return shareJson(value).withheld !== undefined;
  if (item) return isHidden(item, field, opened) || asList(value).some((row) => holdsUnshared(item, row, opened));
  const hasUndeclared = kind === "object" && isObject(value) && Object.keys(value).some((key) => !childOf(field, key));
  const hides = (child: Field) =>
    isHidden(child, field, opened) || holdsUnshared(child, getAt(value, [child.key]), opened);
  return isUnread(value) || hasUndeclared || children.some(hides);
}

/** The paths of the hidden fields in a value that are filled in, or that the host does not read and so may be. */
function filledUnshared(field: Field, value: unknown, opened: string[]): Path[] {
  const keys = field.item ? [...asList(value).keys()] : field.children.map(({ key }) => key);
  return keys.flatMap((key) => {
    const child = childOf(field, key) as Field;
    const held = getAt(value, [key]);
    if (isUnread(held) || (isHidden(child, field, opened) && !isBlank(held))) return [[key]];
    return filledUnshared(child, held, opened).map((inner) => [key, ...inner]);
  });
}

/** The labels of the hidden values that would go with the rows which a change removes. */
export function unsharedDroppedBy(manifest: FormManifest, values: Values, change: Change, opened: string[]): string[] {
  const { from = [], to = [] } = change.rows ?? {};
  const removed = from.filter((id) => !to.includes(id));
  return removed.flatMap((id) => {
    const path = locate(values, [...addressOf(change), id]);
    const row = path && fieldAt(manifest, path);
    if (!path || !row) return [];
    const dropped = filledUnshared(row.field, getAt(values.fields, path), opened);
    return dropped.flatMap((inner) => fieldAt(manifest, [...path, ...inner])?.label ?? []);
  });
}
