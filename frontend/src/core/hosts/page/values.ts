// Between the text that a control holds and a value in its field's own type. A blank of any kind is no value.

import { jsonText } from "../../form/jsonText";
import { isBlank } from "../../form/values";
import type { Field } from "../../generated/wire";
import type { Matched } from "./match";

const YES = /^(true|yes|y|on|1)$/i;
const NO = /^(false|no|n|off|0)$/i;
const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/** The key under which a row notes that the page's row holds more than the form declares, such as a database id. */
export const UNDECLARED = "*";

export function isSecret(field: Field, matched: Matched | undefined): boolean {
  return field.disclosure === "never" || Boolean(matched?.secret);
}

export function textOf(value: unknown): string {
  return typeof value === "object" ? jsonText(value) : String(value ?? "");
}

/** In the field's own type where the text spells one; half-typed text stays text. */
export function fromText(field: Field, text: string): unknown {
  const bare = text.trim();
  if (field.kind === "choice") {
    if (!text) return undefined;
    const spells = (one: unknown) => textOf(one).toLowerCase() === bare.toLowerCase();
    const choice =
      field.choices.find(({ value }) => textOf(value) === text) ??
      field.choices.find(({ value, label }) => spells(value) || spells(label));
    return choice ? choice.value : text;
  }
  if (field.kind === "boolean" && (YES.test(bare) || NO.test(bare))) return YES.test(bare);
  if ((field.kind === "integer" || field.kind === "number") && NUMBER.test(bare)) {
    return Math.abs(Number(bare)) <= Number.MAX_SAFE_INTEGER ? Number(bare) : text;
  }
  return text || undefined;
}

/** Blank rows at the end of a list are spare ones, which the page offers for more entries. They are no part of it. */
export function withoutSpareRows(rows: unknown[]): unknown[] | undefined {
  const kept = rows.slice(0, rows.findLastIndex((row) => !isBlank(row)) + 1);
  return kept.length > 0 ? kept.map((row) => row ?? null) : undefined;
}
