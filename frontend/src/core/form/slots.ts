// A form's tree, flattened. A slot is a field that is no object and lies in no list, so a whole list is one slot.
// The person shares a form slot by slot, a host writes it slot by slot, and a receipt names slots.

import type { Field, FormManifest } from "../generated/wire";
import type { Path } from "./paths";

export interface Labelled {
  field: Field;
  /** With its parents': "Address › City". */
  label: string;
}

export interface Slot extends Labelled {
  path: Path;
}

const slotsByManifest = new WeakMap<FormManifest, Map<string, Slot>>();

/** By name, in the form's order. A `never` field has none. */
export function slotsOf(manifest: FormManifest): Map<string, Slot> {
  const walk = (fields: Field[], parent: Path, prefix: string): Slot[] =>
    fields.flatMap((field) => {
      const slot = { field, path: [...parent, field.key], label: prefix + field.label };
      if (field.disclosure === "never") return [];
      return field.kind === "object" ? walk(field.children, slot.path, `${slot.label} › `) : [slot];
    });
  let slots = slotsByManifest.get(manifest);
  slots ??= new Map(walk(manifest.fields, [], "").map((slot) => [slot.field.name, slot]));
  slotsByManifest.set(manifest, slots);
  return slots;
}

export function inside(field: Field): Field[] {
  return field.item ? [field.item] : field.children;
}

export function childOf(field: Field, key: string | number): Field | undefined {
  if (field.kind !== "list") return field.children.find((child) => child.key === key);
  const isPosition = Number.isInteger(key) && Number(key) >= 0;
  return isPosition ? (field.item ?? undefined) : undefined;
}

/** The field at a path, with a label that numbers its rows: "Dependants 2 › Name". */
export function fieldAt(manifest: FormManifest, [first, ...rest]: Path): Labelled | undefined {
  let field = manifest.fields.find(({ key }) => key === first);
  let label = field?.label ?? "";
  for (const key of rest) {
    field = field && childOf(field, key);
    label += typeof key === "number" ? ` ${key + 1}` : ` › ${field?.label}`;
  }
  return field && { field, label };
}

/** A list of choices or of plain texts has no rows. It is one field, as it is often one control. */
export function hasRows({ item }: Field): boolean {
  if (!item || item.kind === "choice") return false;
  return item.kind !== "text" || item.rules.format !== undefined;
}

/** Whether a field in a list takes a tick of its own. */
function asksConsent(field: Field, parent: Field): boolean {
  return field.disclosure === "opt_in" && parent.disclosure !== "opt_in";
}

/** Whether a part of a slot is kept from the agent, given the names that are ticked. */
export function isHidden(field: Field, parent: Field, ticked: readonly string[]): boolean {
  return field.disclosure === "never" || (asksConsent(field, parent) && !ticked.includes(field.name));
}

function descendants({ field, label }: Labelled): (Labelled & { parent: Field })[] {
  return inside(field).flatMap((child) => {
    const found = { field: child, parent: field, label: field.item ? label : `${label} › ${child.label}` };
    return [found, ...(child.disclosure === "never" ? [] : descendants(found))];
  });
}

/** What the person ticks: each slot, and each `opt_in` field in a list. */
export function consentUnits(manifest: FormManifest): (Labelled & { inList: boolean })[] {
  return [...slotsOf(manifest).values()].flatMap((slot) => [
    { ...slot, inList: false },
    ...descendants(slot).flatMap((one) => (asksConsent(one.field, one.parent) ? { ...one, inList: true } : [])),
  ]);
}

export function neverShared(manifest: FormManifest): Labelled[] {
  const top = manifest.fields.map((field) => ({ field, label: field.label }));
  return top
    .flatMap((one) => [one, ...(one.field.disclosure === "never" ? [] : descendants(one))])
    .filter(({ field }) => field.disclosure === "never");
}
