// A tick may be a consent or a declaration, so each one takes its own Apply and "Apply all" leaves it.

import { getAt } from "../form/paths";
import { childOf, fieldAt } from "../form/slots";
import type { Field, FormManifest } from "../generated/wire";
import type { Change } from "./change";

/** A list of choices counts too, because a host's page may draw it as checkboxes. */
function holdsTick(field: Field | undefined, value: unknown, parent?: Field): boolean {
  if (!field || field.kind === "json" || value === undefined || value === null) return false;
  if (field.kind === "list") {
    return Array.isArray(value) && value.some((item) => holdsTick(childOf(field, 0), item, field));
  }
  if (field.kind === "object") return field.children.some((child) => holdsTick(child, getAt(value, [child.key])));
  return value === true || (field.kind === "choice" && parent?.kind === "list");
}

export function ticksCheckbox(manifest: FormManifest, change: Change): boolean {
  return change.steps.some(({ op, path, value }) => {
    let field = fieldAt(manifest, change.path)?.field;
    let parent: Field | undefined;
    for (const key of path) {
      parent = field;
      field = field && childOf(field, key);
    }
    // Emptying a field gives it its default, which may be a tick.
    return holdsTick(field, op === "set" ? value : field?.empty, parent);
  });
}
