import { type Field, type Fields, getAt } from "../../core";

/** A record's values as a draft holds them: JSON as text, so that the text "1" does not come back as a number. */
export function asTyped(fields: readonly Field[], values: unknown): Fields {
  const entries = fields.map((field) => [field.key, typedValue(field, getAt(values, [field.key]))] as const);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

function typedValue({ kind, item, children }: Field, value: unknown): unknown {
  if (value === undefined) return undefined;
  if (kind === "json") return JSON.stringify(value, null, 2);
  if (kind === "object" && value !== null) return asTyped(children, value);
  return item && Array.isArray(value) ? value.map((row) => typedValue(item, row)) : value;
}
