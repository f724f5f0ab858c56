// What leaves the page. It is built up from the manifest, never copied from the draft, so nothing undeclared gets in.

import type { Field, FormManifest, Snapshot } from "../generated/wire";
import type { Reading } from "../hosts/host";
import { fingerprint, hashOf } from "./canonical";
import { shareJson, withJsonText } from "./json";
import { type Fields, getAt, isObject, setAt } from "./paths";
import type { Values } from "./rows";
import { hasRows, isHidden, slotsOf } from "./slots";

export interface Withheld {
  name: string;
  label: string;
  why: string;
}

/** What a patch is later judged against. */
export interface Base {
  /** For each slot that was disclosed, a fingerprint of all that it held. */
  slots: Record<string, string>;
  /** The `opt_in` fields inside lists that were ticked. */
  opened: string[];
  /** What was disclosed of each list of rows, with the rows' ids. Missing if the reading had no ids. */
  lists?: Values;
  /** The draft's revision at the time. Missing in a base of format 1. */
  revision?: number;
}

export interface Disclosure {
  snapshot: Omit<Snapshot, "messageId">;
  base: Base;
}

/** The part of a value that an agent may see; `undefined` for none. */
export function visible(
  field: Field,
  value: unknown,
  ticked: readonly string[],
  withhold: (why: string) => void = () => {},
): unknown {
  const visibleIn = (child: Field, held: unknown) =>
    isHidden(child, field, ticked) ? undefined : visible(child, held, ticked, withhold);
  if (field.kind === "json") {
    const shared = shareJson(value);
    if (shared.withheld) withhold(shared.withheld);
    return shared.value;
  }
  if (value === null) return null;
  if (field.kind === "object") {
    if (!isObject(value)) return undefined;
    const entries = field.children.map((child) => [child.key, visibleIn(child, getAt(value, [child.key]))]);
    return Object.fromEntries(entries.filter(([, shown]) => shown !== undefined));
  }
  if (field.kind === "list") {
    const { item } = field;
    if (!Array.isArray(value) || !item || isHidden(item, field, ticked)) return undefined;
    // A gap keeps its place, so that the agent's positions are the draft's.
    return Array.from(value, (held) => visibleIn(item, held) ?? null);
  }
  if (typeof value === "string") return value.toWellFormed();
  if (typeof value === "number") return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : String(value);
  return typeof value === "boolean" ? value : undefined;
}

/** Freezes the ticked fields, the revision and the hash, synchronously. */
export function disclose(manifest: FormManifest, reading: Reading, ticked: readonly string[]): Disclosure {
  const slots = slotsOf(manifest);
  const fingerprints: [string, string][] = [];
  let fields: Fields = {};
  let lists: Fields = {};
  for (const { field, path } of ticked.flatMap((name) => slots.get(name) ?? [])) {
    const held = getAt(reading.fields, path);
    const shown = visible(field, held, ticked);
    if (shown !== undefined) fields = setAt(fields, path, shown);
    if (shown !== undefined && hasRows(field)) lists = setAt(lists, path, withJsonText(field, shown));
    const isEmpty = held === undefined || (typeof held === "string" && !held.trim());
    if (shown !== undefined || isEmpty) fingerprints.push([field.name, fingerprint(held)]);
  }
  const base: Base = { slots: Object.fromEntries(fingerprints), opened: ticked.filter((name) => !slots.has(name)) };
  base.revision = reading.revision;
  if (reading.rows) base.lists = { fields: lists, rows: reading.rows };
  return { snapshot: { draftRevision: reading.revision, fields, hash: hashOf(fields) }, base };
}

function holdsJson(field: Field): boolean {
  return field.kind === "json" || (field.item ? holdsJson(field.item) : field.children.some(holdsJson));
}

/** Finds the ticked fields that cannot be shared as they stand. Cheap enough to run on each keystroke. */
export function withholdings(manifest: FormManifest, ticked: readonly string[]): (fields: Fields) => Withheld[] {
  const slots = [...slotsOf(manifest).values()].filter(({ field }) => holdsJson(field) && ticked.includes(field.name));
  return (fields) =>
    slots.flatMap(({ field, path, label }) => {
      const found: Withheld[] = [];
      visible(field, getAt(fields, path), ticked, (why) => found.push({ name: field.name, label, why }));
      return found.slice(0, 1);
    });
}
