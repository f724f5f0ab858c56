// The value that a slot would hold after an agent's steps. What the agent could not see is carried over, not erased.

import { same } from "../form/canonical";
import { visible } from "../form/disclose";
import { jsonText, shareJson } from "../form/json";
import { type Fields, getAt, isObject, type Path, setAt } from "../form/paths";
import { inside, isHidden } from "../form/slots";
import { type Field, FORM_FIELDS, type Operation } from "../generated/wire";
import { childOf } from "./split";

export interface Proposed {
  value: unknown;
  /**
   * It writes, or drops an item that has, a part that was not shared. This follows from the form and the steps, never
   * from whether that part is filled, so that a receipt tells the agent nothing about it.
   */
  touchesHidden: boolean;
}

export function propose(slot: Field, current: unknown, steps: readonly Operation[], opened: string[]): Proposed {
  let touchesHidden = false;

  const hasHidden = (field: Field): boolean =>
    inside(field).some((child) => isHidden(child, field, opened) || child.kind === "json" || hasHidden(child));

  function replace(field: Field, old: unknown, value: unknown): unknown {
    if (field.kind === "json") return jsonText(value);
    if (field.kind === "object") return replaceObject(field, old, value);
    if (!field.item) return value;
    const { item } = field;
    const before = Array.isArray(old) ? old : [];
    const after = Array.isArray(value) ? value : [];
    const shown = before.map((held) => visible(item, held, opened));
    const origins = inside(item).length > 0 ? pair(shown, after) : new Map<number, number>();
    touchesHidden ||= isHidden(item, field, opened) || (origins.size < before.length && hasHidden(field));
    return Array.isArray(value) ? after.map((one, at) => replace(item, before[origins.get(at) ?? -1], one)) : value;
  }

  function replaceObject(field: Field, old: unknown, value: unknown): unknown {
    let result: Fields = isObject(old) ? old : {};
    for (const child of field.children) {
      const held = getAt(old, [child.key]);
      const next = getAt(value, [child.key]);
      const hidden = isHidden(child, field, opened) || (child.kind === "json" && !!shareJson(held).withheld);
      touchesHidden ||= hidden && next !== undefined;
      if (hidden && next === undefined) continue;
      result = setAt(result, [child.key], next === undefined && held === undefined ? next : replace(child, held, next));
    }
    return isObject(value) || Object.keys(result).length > 0 ? result : value;
  }

  function edit(field: Field, old: unknown, path: Path, step: Operation): unknown {
    const [key, ...rest] = path;
    if (key === undefined) return replace(field, old, step.op === "set" ? step.value : (field.empty ?? undefined));
    const child = childOf(field, key);
    if (!child) return old;
    touchesHidden ||= isHidden(child, field, opened);
    if (step.op === "remove" && getAt(old, [key]) === undefined) return old;
    if (typeof key === "string") return setAt(old, [key], edit(child, getAt(old, [key]), rest, step));
    const list = Array.isArray(old) ? old : [];
    if (step.op === "remove" && rest.length === 0) {
      touchesHidden ||= hasHidden(field);
      return list.toSpliced(key, 1);
    }
    return setAt(list, [Math.min(key, list.length)], edit(child, list[key], rest, step));
  }

  const value = inOrder(steps).reduce((held, step) => edit(slot, held, step.path, step), current);
  return { value, touchesHidden };
}

/** Positions mean the list that the agent saw: so sets go first, upwards, and then removes, downwards. */
function inOrder(steps: readonly Operation[]): Operation[] {
  const place = ({ path }: Operation) => path.map((key) => String(key).padStart(16)).join();
  const sorted = steps.toSorted((a, b) => (place(a) < place(b) ? -1 : 1));
  return [...sorted.filter(({ op }) => op === "set"), ...sorted.filter(({ op }) => op === "remove").reverse()];
}

/** For each new item, the old one that it continues: the most alike, or else the one that stood in its place. */
function pair(before: unknown[], after: unknown[]): Map<number, number> {
  const likeness = (old: unknown, item: unknown) => {
    if (same(old, item)) return FORM_FIELDS;
    return Object.entries(old ?? {}).filter(([key, value]) => same(value, getAt(item, [key]))).length;
  };
  const candidates = after
    .flatMap((item, to) =>
      before.map((old, from) => ({ from, to, score: likeness(old, item) + (from === to ? 0.5 : 0) })),
    )
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);
  const origins = new Map<number, number>();
  const taken = new Set<number>();
  for (const { from, to } of candidates) {
    if (origins.has(to) || taken.has(from)) continue;
    origins.set(to, from);
    taken.add(from);
  }
  return origins;
}
