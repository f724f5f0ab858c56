// Works out what an agent's steps mean for a list of rows: which rows come, go or move, and which fields of the other
// rows change. An agent knows rows only by position and content, so its steps are read against the list that it saw.

import { fingerprint, same } from "../form/canonical";
import { visible } from "../form/disclose";
import { withJsonText } from "../form/json";
import { getAt } from "../form/paths";
import { type Address, idsOf, locate, type Rearrangement, rowIdOf, type Values, valueAt } from "../form/rows";
import { hasRows, isHidden } from "../form/slots";
import { asList, isBlank, lostPaths, sameFilling } from "../form/values";
import type { Field, Operation } from "../generated/wire";
import { originsOf, type ProposedRow } from "./rowIdentity";
import { afterSteps, type KeptOperation, rowsAfterSteps, stepsInto, wholeStep } from "./steps";
import { holdsUnshared } from "./unshared";

/** A change, before it is known whether it may be applied. */
export interface Candidate {
  address: Address;
  steps: Operation[];
  rows?: Rearrangement;
  /** For a rearrangement: the agent gave the whole list. */
  isWholeList?: boolean;
  /** It writes something that was not shared, or rearranges rows that hold such a thing. */
  touchesHidden?: boolean;
  /** What it would replace is no longer what the agent saw. */
  isStale?: boolean;
}

export interface Context {
  current: Values;
  /** The lists as the agent knows them. */
  seen: Values;
  /** `seen`, without the values that the agent has written in rows during this turn. */
  atTurnStart: Values;
  /** `seen`, with the values of this turn that are only suggested. */
  intended: Values;
  /** The `opt_in` fields inside lists that were ticked. */
  opened: string[];
  /** New rows' ids are made from this, so that two tabs give one patch's rows the same ids. */
  patchId: string;
}

interface Place {
  field: Field;
  address: Address;
  hidden?: boolean;
}

function proposedRows(list: Field, item: Field, before: unknown[], steps: Operation[]): ProposedRow[] {
  const whole = wholeStep(steps);
  if (whole) {
    const values = asList(afterSteps(list, before, steps));
    return values.map((value) => ({ value, steps: [{ ...whole, op: "set", value }] }));
  }
  return rowsAfterSteps(before.length, steps).map((row) => {
    return { ...row, value: afterSteps(item, before[row.position], row.steps) };
  });
}

function shownIn(values: Values, { field, address, hidden }: Place, opened: string[]): unknown {
  return hidden ? undefined : visible(field, valueAt(values, address), opened);
}

function candidatesInList(context: Context, list: Place, item: Field, steps: Operation[]): Candidate[] {
  const { current, seen, atTurnStart, intended, opened, patchId } = context;
  const { field, address } = list;
  const hidden = list.hidden || isHidden(item, field, opened);
  const rowAt = (id: number): Place => ({ field: item, address: [...address, id], hidden });
  const from = idsOf(seen, address);
  const rowIn = (values: Values, id: number) => shownIn(values, rowAt(id), opened);
  const before = from.map((id) => ({ seen: rowIn(seen, id), atTurnStart: rowIn(atTurnStart, id) }));
  const intendedRows = from.map((id) => rowIn(intended, id));
  const rows = proposedRows(field, item, intendedRows, steps);
  const mustBeCertain = [seen, current].some((values) => holdsUnshared(field, valueAt(values, address), opened));
  const origins = originsOf(item, before, rows, mustBeCertain);
  const newRowId = (at: number) => rowIdOf(fingerprint([patchId, address, at]));
  const to = rows.map((_, at) => from[origins.get(at) ?? -1] ?? newRowId(at));

  const fieldChanges = rows.flatMap((row, at) => {
    const origin = origins.get(at);
    if (origin === undefined) return [];
    const rewritten: Operation = { ...row.steps[0], op: "set", path: [], value: row.value };
    return candidatesAt(context, rowAt(to[at] as number), origin === row.position ? row.steps : [rewritten], true);
  });
  // A list with no rows may still change, as from no value to an empty list.
  const emptyList = rows.length > 0 ? undefined : afterSteps(field, valueAt(seen, address), steps);
  const becomesEmptyList = rows.length === 0 && !same(emptyList, valueAt(seen, address));
  if (same(from, to) && !becomesEmptyList) return fieldChanges;

  const added = rows.map(({ value }, at) => (origins.has(at) ? null : value));
  const addsHidden = lostPaths(added, visible(field, withJsonText(field, added), opened)).length > 0;
  const removed = from.filter((id) => !to.includes(id));
  const rearrangement: Candidate = {
    address,
    rows: { from, to },
    isWholeList: wholeStep(steps) !== undefined,
    steps: [mergedStep(steps, rows.length > 0 ? added : emptyList)],
    touchesHidden: hidden || mustBeCertain || addsHidden,
    isStale: !same(from, idsOf(current, address)) || isStale(context, list, removed.map(rowAt)),
  };
  return [rearrangement, ...fieldChanges];
}

/** One step that sets a value, with the reasons and the doubt of all these. */
function mergedStep(steps: KeptOperation[], value: unknown): KeptOperation {
  const reason = [...new Set(steps.flatMap((step) => step.reason ?? []))].join(" ") || undefined;
  const suggest = steps.some((step) => step.suggest);
  return { op: "set", path: [], value, reason, suggest, unquoted: steps.some((step) => step.unquoted) || undefined };
}

function isStale({ current, seen, opened }: Context, place: Place, compared = [place]): boolean {
  const hasChanged = (one: Place) => !sameFilling(shownIn(seen, one, opened), shownIn(current, one, opened));
  return !locate(current, place.address) || compared.some(hasChanged);
}

/**
 * The changes that steps ask for at one place. `onlyChanges` is for a value that the agent wrote as part of a larger one:
 * where that repeats what the agent saw, it asks for nothing.
 */
export function candidatesAt(context: Context, place: Place, steps: Operation[], onlyChanges = false): Candidate[] {
  const { current, seen, opened } = context;
  const { field, address, hidden } = place;
  const whole = wholeStep(steps);
  if (steps.length === 0) return [];
  if (whole && onlyChanges) {
    const shown = shownIn(seen, place, opened);
    const repeatsWhatWasSeen = whole.op === "set" ? same(whole.value, shown) : isBlank(shown);
    if (repeatsWhatWasSeen) return [];
  }
  if (field.item && hasRows(field)) return candidatesInList(context, place, field.item, steps);
  if (field.kind !== "object") {
    const touchesHidden = hidden || holdsUnshared(field, valueAt(current, address), opened);
    return [{ address, steps, touchesHidden, isStale: isStale(context, place) }];
  }
  return field.children.flatMap((child) => {
    const inner = { field: child, address: [...address, child.key], hidden: hidden || isHidden(child, field, opened) };
    if (!whole) return candidatesAt(context, inner, stepsInto(steps, child.key));
    const value = getAt(whole.value, [child.key]);
    return candidatesAt(context, inner, [{ ...whole, op: value === undefined ? "remove" : "set", value }], true);
  });
}
