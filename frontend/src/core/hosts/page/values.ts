// Between what a form holds and what a draft holds. A draft's value is built up from the field, so nothing undeclared
// or secret gets into it, and a blank of any kind is no value.

import { same } from "../../form/canonical";
import { jsonText } from "../../form/json";
import { isObject } from "../../form/paths";
import type { Field } from "../../generated/wire";
import type { Bound } from "./match";

const YES = /^(true|yes|y|on|1)$/i;
const NO = /^(false|no|n|off|0)$/i;
const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/** Stands in a row for a part that was not read, and says which row that was. */
export interface Unread {
  unreadIn: string;
}

export function isUnread(value: unknown): value is Unread {
  return isObject(value) && typeof value.unreadIn === "string";
}

export function isSecret(field: Field, bound: Bound | undefined): boolean {
  return field.disclosure === "never" || Boolean(bound?.secret);
}

export function isBlank(value: unknown): boolean {
  if (typeof value === "object" && value !== null) return isUnread(value) || Object.values(value).every(isBlank);
  return value === undefined || value === null || value === "" || value === false;
}

export function textOf(value: unknown): string {
  return typeof value === "object" ? jsonText(value) : String(value ?? "");
}

/** In the field's own type where the text spells one; half-typed text stays text. */
export function fromText(field: Field, text: string): unknown {
  const bare = text.trim();
  if (field.kind === "choice") {
    const words = (one: unknown) => textOf(one).toLowerCase() === bare.toLowerCase();
    const choice =
      field.choices.find(({ value }) => textOf(value) === text) ??
      field.choices.find(({ value, label }) => words(value) || words(label));
    return text ? (choice ? choice.value : text) : undefined;
  }
  if (field.kind === "boolean" && (YES.test(bare) || NO.test(bare))) return YES.test(bare);
  if ((field.kind === "integer" || field.kind === "number") && NUMBER.test(bare)) {
    return Math.abs(Number(bare)) <= Number.MAX_SAFE_INTEGER ? Number(bare) : text;
  }
  return text || undefined;
}

/** A list's blank rows at the end are only room for more. */
export function withoutSpareRows(rows: unknown[]): unknown[] | undefined {
  const kept = rows.slice(0, rows.findLastIndex((row) => !isBlank(row)) + 1);
  return kept.length > 0 ? kept.map((row) => row ?? null) : undefined;
}

export function includes(values: unknown, value: unknown): boolean {
  return Array.isArray(values) && values.some((one) => same(one, value));
}
