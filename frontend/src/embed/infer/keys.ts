// Gives each field of the page its path. A key of the earlier definition goes only to what it stood for there.

import type { Control } from "../../core/hosts/page/match";
import type { Schema } from "./definition";
import type { Step } from "./names";
import type { PageField } from "./pageField";
import { rulesOf } from "./rules";
import { clip } from "./text";

const KEY_CHARACTERS = 100;
/** Keys that JavaScript, or a row that Codraft has read, gives a meaning of its own. */
const RESERVED = ["__proto__", "constructor", "prototype", "*", "unreadIn"];

/** A key that is taken, in the earlier definition or by a field of the page. */
interface Taken {
  shape: string;
  place?: string;
  inside: Map<string, Taken>;
}

/** The path that each control had last. A field that appears before another of its name does not take its key. */
const lastPaths = new WeakMap<Control, string>();

function shapeOf(schema: Schema): string {
  if (schema.items) return `list of ${shapeOf(schema.items)}`;
  // The server shares a yes or no under a name for which it withholds a text, so one must not become the other.
  return schema.type === "object" || schema.type === "boolean" ? schema.type : "value";
}

function shapeAfter([next, ...rest]: Step[], field: PageField): string {
  if (!next) return shapeOf(rulesOf(field.controls[0], field.isGroup).schema);
  return next.isRow ? `list of ${shapeAfter(rest, field)}` : "object";
}

function takenIn(schema: Schema): Map<string, Taken> {
  if (schema.items) return takenIn(schema.items);
  const entries = Object.entries(schema.properties ?? {});
  return new Map(
    entries.map(([key, one]) => [key, { shape: shapeOf(one), place: one["x-place"], inside: takenIn(one) }]),
  );
}

function safe(key: string): string {
  const clipped = clip(key, KEY_CHARACTERS) || "field";
  return RESERVED.includes(clipped) ? `${clipped.replace(/[_*]/g, "")}_field` : clipped;
}

/** The keys that a step may have, the best first. One more is offered than can be taken. */
function candidatesFor({ key, longKey }: Step, isAmbiguous: boolean, taken: Map<string, Taken>): string[] {
  const plain = safe(key);
  const preferred = longKey ? [plain, safe(longKey)] : [plain];
  if (isAmbiguous && longKey && !taken.has(plain)) preferred.shift();
  for (let copy = 2; copy === 2 || taken.has(preferred.at(-1) ?? ""); copy++) preferred.push(`${plain}_${copy}`);
  return preferred;
}

/** Each field's steps with their final keys. */
export function assignKeys(fields: PageField[], earlier: Schema): Map<PageField, Step[]> {
  const root = takenIn(earlier);
  const used = new Set<string>();
  const assigned = new Map<PageField, Step[]>();
  const byFirstKey = Map.groupBy(fields, ({ steps }) => steps[0]?.key);
  const textOf = (steps: Step[]) => JSON.stringify(steps.map(({ key }) => key));

  function assign(field: PageField, onlyLastPath: boolean): void {
    const path: Step[] = [];
    let taken = root;
    for (const [at, step] of field.steps.entries()) {
      if (step.isRow) {
        path.push(step);
        continue;
      }
      const rest = field.steps.slice(at + 1);
      const shape = shapeAfter(rest, field);
      const isLastKey = rest.every(({ isRow }) => isRow);
      const isFree = (key: string) => {
        const whole = textOf([...path, { key }, ...rest]);
        return !isLastKey || (!used.has(whole) && (!onlyLastPath || whole === lastPaths.get(field.controls[0])));
      };
      const fits = (key: string) => taken.get(key)?.shape === shape && taken.get(key)?.place === step.place;
      const candidates = candidatesFor(step, byFirstKey.get(step.key)?.length !== 1, taken);
      const known = candidates.find((key) => fits(key) && isFree(key));
      const key = known ?? (onlyLastPath ? undefined : candidates.find((one) => !taken.has(one)));
      if (key === undefined) return;
      const entry = taken.get(key) ?? { shape, place: step.place, inside: new Map() };
      taken.set(key, entry);
      taken = entry.inside;
      path.push({ ...step, key });
    }
    used.add(textOf(path));
    assigned.set(field, path);
  }

  for (const field of fields) if (lastPaths.has(field.controls[0])) assign(field, true);
  // A field that the site has named has the first claim to that name.
  for (const field of fields) if (!assigned.has(field) && field.name) assign(field, false);
  for (const field of fields) if (!assigned.has(field)) assign(field, false);
  for (const [{ controls }, path] of assigned) lastPaths.set(controls[0], textOf(path));
  return new Map(fields.map((field) => [field, assigned.get(field) ?? []]));
}
