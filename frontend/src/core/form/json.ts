// A `json` field is text in a draft and a value on the wire.

import { type Field, FORM_LEVELS } from "../generated/wire";
import { isCredential } from "./credentials";
import { jsonText } from "./jsonText";
import { isObject } from "./paths";
import { childOf } from "./slots";

export type ParsedJson = { value: unknown; withheld?: undefined } | { value?: undefined; withheld: string };

/** A value from the wire as a draft holds it: with each `json` field in it as text. */
export function withJsonText(field: Field | undefined, value: unknown): unknown {
  if (field?.kind === "json") return jsonText(value);
  if (field?.item && Array.isArray(value)) return value.map((row) => withJsonText(childOf(field, 0), row));
  if (field?.kind !== "object" || !isObject(value)) return value;
  const entries = Object.entries(value).map(([key, inner]) => [key, withJsonText(childOf(field, key), inner)]);
  return Object.fromEntries(entries);
}

function parseJson(held: unknown): ParsedJson {
  if (typeof held !== "string") return { value: held };
  try {
    return { value: held.trim() ? JSON.parse(held.trim()) : undefined };
  } catch {
    return { withheld: "it is not valid JSON yet" };
  }
}

/** The value to share, or why there is none. */
export function shareJson(held: unknown): ParsedJson {
  const parsed = parseJson(held);
  const withheld = whyWithheld(parsed.value, 0);
  return withheld ? { withheld } : parsed;
}

function whyWithheld(value: unknown, depth: number): string | undefined {
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) return "a number in it is too large";
  if (typeof value === "string" && !value.isWellFormed()) return "it holds a broken character";
  if (typeof value !== "object" || value === null) return undefined;
  if (depth >= FORM_LEVELS) return "it is nested too deeply";
  for (const [key, inner] of Object.entries(value)) {
    if (isCredential(key)) return `its key “${key}” looks like a credential`;
    const found = whyWithheld(key, depth) ?? whyWithheld(inner, depth + 1);
    if (found) return found;
  }
  return undefined;
}
