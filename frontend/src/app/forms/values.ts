// Between a draft and a record. A draft holds what was typed, JSON as text; the server reads and checks it.

import { type Field, type Fields, getAt, type Write } from "../../core";

/** A value as the text that a control shows. */
export function spelled(value: unknown, indent?: number): string {
  if (typeof value === "string") return value;
  return value == null ? "" : JSON.stringify(value, null, indent);
}

/** Sent with typed values, so that the server reads `4/3/90` and `1.234,56` as this person means them. */
export function localeAndZone(): { locale: string; timeZone: string } {
  return { locale: navigator.language, timeZone: new Intl.DateTimeFormat().resolvedOptions().timeZone };
}

export function isBlank(value: unknown): boolean {
  if (typeof value === "object" && value !== null) return Object.values(value).every(isBlank);
  return spelled(value).trim() === "";
}

function mapFields(fields: readonly Field[], valueFor: (field: Field) => unknown): Fields {
  const entries = fields.map((field) => [field.key, valueFor(field)] as const);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** What a field holds before anyone has touched it: its default, or nothing. */
export function initialValue(field: Field): unknown {
  if (!isBlank(field.empty)) return field.kind === "json" ? JSON.stringify(field.empty, null, 2) : field.empty;
  const inside = field.startsEmpty ? {} : initialValues(field.children);
  return isBlank(inside) ? undefined : inside;
}

export function initialValues(fields: readonly Field[]): Fields {
  return mapFields(fields, initialValue);
}

/**
 * What Add puts in a list. A row of fields starts empty, so that one which is left alone is dropped at submit, and
 * gets its defaults with the first thing that is typed. Where they leave nothing to type, it has them at once.
 */
export function newRow(item: Field): unknown {
  if (item.kind === "object" && !hasDefaultThroughout(item)) return {};
  return initialValue(item) ?? (item.kind === "boolean" ? false : item.empty);
}

function hasDefaultThroughout(field: Field): boolean {
  return !isBlank(field.empty) || (field.kind === "object" && field.children.every(hasDefaultThroughout));
}

/** The defaults that a section's fields lack, each with its path in the section. */
export function missingDefaults(section: Field, value: unknown): Write[] {
  return section.children.flatMap((child) => {
    const held = getAt(value, [child.key]);
    const own = held === undefined ? [{ path: [], value: initialValue(child) }] : [];
    const writes = child.kind === "object" && held && !child.startsEmpty ? missingDefaults(child, held) : own;
    return writes
      .filter(({ value }) => value !== undefined)
      .map((each) => ({ ...each, path: [child.key, ...each.path] }));
  });
}

export function meansNoWhileUnticked({ kind, required, untickedIsNo }: Field): boolean {
  return kind === "boolean" && Boolean(required || untickedIsNo);
}

export function isTouched(field: Field, value: unknown): boolean {
  if (field.kind === "object") return field.children.some((child) => isTouched(child, getAt(value, [child.key])));
  return !isBlank(value) && spelled(value) !== spelled(initialValue(field));
}

/**
 * Only what the page shows, since a draft may be older than its form. A box that needs an answer is a no while
 * unticked, except in an empty row or an optional section that was left alone. The server drops those rows.
 */
export function toSubmit(fields: readonly Field[], values: unknown): Fields {
  return mapFields(fields, (field) => submittedValue(field, getAt(values, [field.key])));
}

/**
 * The server would store a JSON field's text as text, if the field takes any value, so the page parses it.
 * Text that parsing would alter, such as a huge number or a repeated key, is left for the server to judge.
 */
function parsedIfExact(text: string): unknown {
  const withoutSpaces = (json: string) => json.replace(/\s/g, "");
  try {
    const value = JSON.parse(text);
    return withoutSpaces(JSON.stringify(value)) === withoutSpaces(text) ? value : text;
  } catch {
    return text;
  }
}

/** One field's part of `toSubmit`. */
function submittedValue(field: Field, value: unknown): unknown {
  const { kind, item, required } = field;
  if (kind === "json" && typeof value === "string") return parsedIfExact(value);
  if (meansNoWhileUnticked(field)) return value ?? false;
  if (kind === "object" && (required || isTouched(field, value))) {
    const inside = toSubmit(field.children, value);
    return isBlank(inside) ? value : inside;
  }
  if (kind === "object" && value && isBlank(value)) return undefined;
  return item && Array.isArray(value) ? value.map((row) => submittedRow(item, row)) : value;
}

function submittedRow(item: Field, row: unknown): unknown {
  if (item.kind !== "object") return submittedValue(item, row);
  return isBlank(row) ? row : toSubmit(item.children, row);
}
