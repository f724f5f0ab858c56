// The values of `never` fields and passwords, which are held in memory and never written to browser storage.

import type { Field, FormManifest } from "../generated/wire";
import { getAt, type Path, setAt } from "./paths";
import { type Address, idsOf, type Values, valueAt, withValue } from "./rows";
import { isUnread } from "./values";

type Parent = Pick<Field, "children" | "item">;

function isSecret({ disclosure, rules }: Field): boolean {
  return disclosure === "never" || rules.format === "password";
}

function memberOf({ item, children }: Parent, step: string | number): Field | undefined {
  return item ?? children.find(({ key }) => key === step);
}

function rootOf(manifest: FormManifest): Parent {
  return { children: manifest.fields, item: null };
}

/** The path of each secret within a value. A host's stand-in for a value that it does not read is none. */
function secretPaths(parent: Parent, value: unknown): Path[] {
  const steps = parent.item && Array.isArray(value) ? [...value.keys()] : parent.children.map(({ key }) => key);
  return steps.flatMap((step) => {
    const held = getAt(value, [step]);
    const field = held === undefined || isUnread(held) ? undefined : memberOf(parent, step);
    if (!field) return [];
    return isSecret(field) ? [[step]] : secretPaths(field, held).map((path) => [step, ...path]);
  });
}

export function secretPathsIn(manifest: FormManifest, fields: unknown): Path[] {
  return secretPaths(rootOf(manifest), fields);
}

/** The secret field that a path names, or lies in. */
export function secretFieldAt(manifest: FormManifest, path: Path): Field | undefined {
  let field: Field | undefined;
  for (const step of path) {
    field = memberOf(field ?? rootOf(manifest), step);
    if (!field || isSecret(field)) return field;
  }
  return undefined;
}

/** What may be stored of the value at a path or an address. The same value, if it holds no secret. */
export function withoutSecrets<T>(manifest: FormManifest, at: Path, value: T): T | undefined {
  let parent = rootOf(manifest);
  for (const step of at) {
    const field = memberOf(parent, step);
    if (!field) return value;
    if (isSecret(field)) return undefined;
    parent = field;
  }
  return secretPaths(parent, value).reduce((rest, path) => setAt(rest, path, undefined), value);
}

/** Puts the secrets of `from` into values that came from storage. Each goes to its own row, or nowhere. */
export function withSecretsOf<T extends Values>(manifest: FormManifest, from: Values, stored: T): T {
  let values = stored;
  for (const path of secretPathsIn(manifest, from.fields)) {
    let address: Address = [];
    for (const step of path) {
      address = [...address, typeof step === "number" ? (idsOf(from, address)[step] ?? step) : step];
    }
    if (valueAt(values, address) === undefined) values = withValue(values, address, getAt(from.fields, path));
  }
  return values;
}
