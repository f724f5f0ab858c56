// Finds a withheld field in a text that is about to leave the page: its value, or a number of its shape.

import type { Field, FormManifest } from "../generated/wire";
import { same } from "./canonical";
import { findShape, NUMBER_SHAPES, type Span } from "./numberShapes";
import { type Fields, getAt, isObject } from "./paths";
import { consentUnits, neverShared } from "./slots";
import { spellingsOf } from "./spellings";

export interface Finding extends Span {
  /** The consent unit, or the `never` field. */
  name: string;
  label: string;
  /** What the text looks like, as in "an IBAN". Missing if it is the field's own value. */
  shape?: string;
}

/** A shorter value, such as an initial or a count, is in most texts by chance. */
const SHORTEST_VALUE = 3;
/** A value at least this long counts even inside a longer word or number. */
const UNMISTAKABLE = 8;

const WORD_CHARACTER = /[\p{L}\p{N}]/u;

/** The letters and digits of a text, without case or accents, each with the place in the text that it came from. */
function fold(text: string): { folded: string; places: Span[] } {
  let folded = "";
  const places: Span[] = [];
  for (const { 0: character, index: start } of text.matchAll(/[\p{L}\p{N}]\p{M}*/gu)) {
    // Through upper case, so that "ß" and "SS" agree.
    const plain = character.normalize("NFKD").replace(/\p{M}/gu, "").toUpperCase();
    folded += plain;
    while (places.length < folded.length) places.push({ start, end: start + character.length });
  }
  return { folded, places };
}

type Folded = ReturnType<typeof fold>;

/** Whether a word or a number goes on across this place. Scripts that have no spaces have no such test. */
function splitsWord(text: string, place: number): boolean {
  return place > 0 && /^(\p{N}{2}|\p{LC}{2})$/u.test(text.slice(place - 1, place + 1));
}

function findValue(text: string, { folded, places }: Folded, value: string, wanted = fold(value).folded): Span[] {
  const spans: Span[] = [];
  if (wanted.length < SHORTEST_VALUE) return spans;
  for (let at = folded.indexOf(wanted); at >= 0; at = folded.indexOf(wanted, at + 1)) {
    const start = places[at]?.start ?? 0;
    const end = places[at + wanted.length - 1]?.end ?? 0;
    if (wanted.length < UNMISTAKABLE && (splitsWord(text, start) || splitsWord(text, end))) continue;
    // The exact value takes its own punctuation along, as a password's "!" or a phone number's "+".
    const exactStart = start - value.search(WORD_CHARACTER);
    const isExact = exactStart >= 0 && text.startsWith(value, exactStart);
    spans.push(isExact ? { start: exactStart, end: exactStart + value.length } : { start, end });
  }
  return spans;
}

/** Gives a search for these values, in any of their spellings, for use on many texts. */
export function finderOf(values: readonly string[]): (text: string) => Span[] {
  const wanted = values.flatMap(spellingsOf).map((value) => [value, fold(value).folded] as const);
  return (text) => {
    if (wanted.length === 0) return [];
    const foldedText = fold(text);
    return wanted.flatMap(([value, folded]) => findValue(text, foldedText, value, folded));
  };
}

/** The texts and numbers in a value. Yes and No say nothing out of their place. */
function textsIn(value: unknown): string[] {
  if (typeof value === "string" || typeof value === "number") return [String(value).trim()];
  return Array.isArray(value) || isObject(value) ? Object.values(value).flatMap(textsIn) : [];
}

function parsed(value: unknown): unknown {
  try {
    return JSON.parse(value as string);
  } catch {
    return value;
  }
}

/** What the person has put in the form, as pairs of the name that covers it and a text. A default is not theirs. */
function valuesIn(field: Field, value: unknown, names: Set<string>, outer: string): [string, string][] {
  const name = names.has(field.name) ? field.name : outer;
  const { item } = field;
  if (same(value, field.empty)) return [];
  if (item && Array.isArray(value)) return value.flatMap((row) => valuesIn(item, row, names, name));
  if (field.children.length > 0) {
    return field.children.flatMap((child) => valuesIn(child, getAt(value, [child.key]), names, name));
  }
  const label = field.choices.find((choice) => same(choice.value, value))?.label;
  const texts = textsIn([field.kind === "json" ? parsed(value) : value, label]);
  const telling = texts.filter((text) => !/^(yes|true|false)$/i.test(text));
  return telling.flatMap(spellingsOf).map((text) => [name, text]);
}

/**
 * Letter case, accents, spacing and punctuation make no difference. `shared` names the consent units that are shared.
 * What a shared field holds too is not a finding. The findings are in the order of the text, and may overlap.
 */
export function findWithheld(text: string, manifest: FormManifest, fields: Fields, shared: readonly string[]) {
  const covering = [...consentUnits(manifest), ...neverShared(manifest)];
  const withheld = covering.filter(({ field }) => !shared.includes(field.name));
  if (withheld.length === 0) return [];
  const names = new Set(covering.map(({ field }) => field.name));
  const values = manifest.fields.flatMap((field) => valuesIn(field, getAt(fields, [field.key]), names, ""));
  const known = new Set(values.flatMap(([name, value]) => (shared.includes(name) ? fold(value).folded : [])));
  const foldedText = fold(text);

  const findings = withheld.flatMap(({ field, label }): Finding[] => {
    const { name } = field;
    const own = [...new Set(values.flatMap(([owner, value]) => (owner === name ? value : [])))];
    const description = `${name} ${label} ${field.withheldBecause}`;
    const shapes = NUMBER_SHAPES.filter(
      (shape) => shape.field.test(description) || own.some((value) => findShape(value, shape).length > 0),
    );
    return [
      ...own.flatMap((value) => findValue(text, foldedText, value)),
      ...shapes.flatMap((shape) => findShape(text, shape).map((span) => ({ ...span, shape: shape.noun }))),
    ].map((found) => ({ ...found, name, label }));
  });
  return findings
    .filter(({ start, end }) => !known.has(fold(text.slice(start, end)).folded))
    .sort((one, other) => one.start - other.start);
}

/** The text with `gap` in place of the findings, which are in the text's order. */
export function withoutFindings(text: string, findings: readonly Span[], gap = ""): string {
  let kept = "";
  let from = 0;
  for (const { start, end } of findings) {
    if (start >= from) kept += text.slice(from, start) + gap;
    from = Math.max(from, end);
  }
  return kept + text.slice(from);
}
