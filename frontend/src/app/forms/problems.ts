// A refusal's errors as a person meets them: in the order of the page, under the form's own labels.

import type { Field, FormManifest, Path } from "../../core";
import { fieldAt, inside } from "../../core/form/slots";
import { isLines } from "./inputs";

/** A form with more fields than this is long: it gets a list of its sections, and one of its errors. */
const LONG_FORM_FIELDS = 20;

export interface Problem {
  name: string;
  message: string;
  /** The control or section that shows it. An error about the whole form, or an unknown field, has none. */
  at?: { field: Field; path: Path; label: string };
}

export function isLong({ fields }: FormManifest): boolean {
  const count = (within: readonly Field[]): number =>
    within.reduce((sum, field) => sum + (count(inside(field)) || 1), 0);
  return count(fields) > LONG_FORM_FIELDS;
}

/** The inverse of `nameOf`, with positions left as text. */
export function stepsOf(name: string): string[] {
  return (name.match(/(?:\\.|[^.\\])+/gs) ?? []).map((step) => step.replace(/\\(.)/gs, "$1"));
}

export function problemsIn(manifest: FormManifest, errors: Record<string, string>): Problem[] {
  return Object.entries(errors)
    .map(([name, message]) => ({ name, message, ...place(manifest, name) }))
    .sort((one, other) => compare(one.order, other.order))
    .map(({ name, message, path }) => {
      const found = fieldAt(manifest, path);
      return { name, message, at: found && { ...found, path } };
    });
}

/** The path of the control that answers for a name. It is empty if the form has none. */
export function controlPath(manifest: FormManifest, name: string): Path {
  return place(manifest, name).path;
}

/** The control that answers for a name, and its position among its siblings at each level. */
function place(manifest: FormManifest, name: string): { path: Path; order: number[] } {
  const path: (string | number)[] = [];
  const order: number[] = [];
  let parent: Field | undefined;
  for (const step of stepsOf(name)) {
    if (parent && isLines(parent)) break;
    const siblings: Field[] = parent?.children ?? manifest.fields;
    const position: number = parent?.item ? Number(step) : siblings.findIndex(({ key }) => key === step);
    const field: Field | undefined = parent?.item ?? siblings[position];
    if (!field) return { path: [], order: [] };
    path.push(parent?.item ? position : step);
    order.push(position);
    parent = field;
  }
  return { path, order };
}

function compare(one: number[], other: number[]): number {
  const level = one.findIndex((position, at) => position !== other[at]);
  return level === -1 ? one.length - other.length : (one[level] ?? 0) - (other[level] ?? -1);
}
