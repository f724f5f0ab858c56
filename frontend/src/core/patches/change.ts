// A change is the unit that is applied, suggested, marked and undone. It is one of:
//
// - a field outside any list of rows;
// - one field of one row;
// - a rearrangement: the rows that a patch adds to one list, removes from it, or reorders.
//
// Everything here is pure. A change that has been applied holds its own inverse.

import { same } from "../form/canonical";
import { withJsonText } from "../form/json";
import { getAt, isObject, nameOf, overlaps, type Path, type Write } from "../form/paths";
import {
  type Address,
  idsOf,
  locate,
  type Rearrangement,
  rearrange,
  sameOrder,
  type Values,
  valueAt,
  withValue,
} from "../form/rows";
import { fieldAt } from "../form/slots";
import { sameFilling } from "../form/values";
import type { FormManifest } from "../generated/wire";
import { afterSteps, type KeptOperation, type Step } from "./steps";

/** Why a change was only suggested, or why Undo left it alone. */
export type Obstacle =
  | "edited"
  | "overtaken"
  | "focused"
  | "half_typed"
  | "not_shared"
  | "stopped"
  | "form_suggests"
  | "interrupted"
  | "declined"
  | "unsure";

export interface Change {
  /** As the agent knows it: `title`, `people.1.name`, or `people.*` for a rearrangement. Unique in its patch. */
  name: string;
  /** With its rows numbered as they stood when its entry last changed. */
  label: string;
  /** Where it stood when it was proposed, or applied. */
  path: Path;
  /** In a list of rows: where it is, whatever has happened to the rows since. */
  address?: Address;
  /** For a rearrangement. `kept` are added rows that Undo left in the list, because they had been edited. */
  rows?: Rearrangement & { kept?: number[] };
  keptLabels?: string[];
  /** For a rearrangement: the agent gave the whole list. */
  isWholeList?: boolean;
  /** The rearrangement as it was proposed, if the list had become another by the time that it was applied. */
  proposedRows?: Rearrangement;
  steps: (KeptOperation & Pick<Step, "implied">)[];
  /** `unchanged`: the field holds this value already, so there is nothing to write, to suggest or to undo. */
  state: "applied" | "pending" | "dismissed" | "undone" | "unchanged";
  obstacle?: Obstacle;
  /** It touches something that was not shared, whichever obstacle the person is told. */
  touchesHidden?: boolean;
  /** Why it is `dismissed`, if the person did not dismiss it. */
  lapsed?: "replaced" | "submitted";
  /** Once it has been applied: what `path` held, which is the inverse, and what was read back after the write. */
  before?: unknown;
  after?: unknown;
  /** The draft revision in which its patch wrote it. Missing if it was the person who applied it. */
  landedAt?: number;
}

export interface Situation extends Values {
  manifest: FormManifest;
  focused: string[];
  /** Those of `focused` that hold something like half a date. */
  halfTyped?: string[];
}

export function addressOf(change: Change): Address {
  return change.address ?? change.path;
}

/** The path of the slot that a change is, or lies in. */
export function slotPathOf({ path }: Change): Path {
  const firstRow = path.findIndex((step) => typeof step === "number");
  return firstRow < 0 ? path : path.slice(0, firstRow);
}

export function slotNameOf(change: Change): string {
  return nameOf(slotPathOf(change));
}

/** How the person is busy at an address, if they are. */
export function inUse(situation: Situation, address: Address): "half_typed" | "focused" | undefined {
  const path = locate(situation, address);
  const isIn = (names: string[] = []) => path && names.some((name) => overlaps(name, nameOf(path)));
  if (isIn(situation.halfTyped)) return "half_typed";
  return isIn(situation.focused) ? "focused" : undefined;
}

/** The change, labelled by where its rows stand now. One whose row is not in the list keeps its label. */
export function relabelled(manifest: FormManifest, values: Values, change: Change): Change {
  const { address, rows } = change;
  if (!address) return change;
  const labelAt = (at: Address) => {
    const path = locate(values, at);
    return path && fieldAt(manifest, path)?.label;
  };
  const keptLabels = rows?.kept?.flatMap((id) => labelAt([...address, id]) ?? []);
  return { ...change, label: labelAt(address) ?? change.label, keptLabels };
}

/** Whether a change is for a row that another change adds. */
export function isInRowAddedBy(change: Change, { rows }: Change): boolean {
  return addressOf(change).some(
    (step) => typeof step === "number" && rows?.to.includes(step) && !rows.from.includes(step),
  );
}

/** The objects around an address that hold nothing, innermost first. A row is not one of them. */
function emptyParents(values: Values, address: Address): Address[] {
  const parent = address.slice(0, -1);
  const held = valueAt(values, parent);
  if (typeof parent.at(-1) !== "string" || !isObject(held) || Object.keys(held).length > 0) return [];
  return [parent, ...emptyParents(withValue(values, parent, undefined), parent)];
}

/** The values once a change has been applied or, if its state is `undone`, taken back. */
export function withChange<T extends Values>(values: T, change: Change): T {
  const { rows, state, before, after } = change;
  const address = addressOf(change);
  const value = state === "undone" ? before : after;
  const inverse = rows && { from: rows.to.filter((id) => !rows.kept?.includes(id)), to: rows.from };
  const plan = state === "undone" ? inverse : rows;
  const changed = plan ? rearrange(values, address, plan, value) : withValue(values, address, value);
  // An object that came with its first field goes with its last.
  const outermost = same(valueAt(values, address), value) ? undefined : emptyParents(changed, address).at(-1);
  return outermost ? withValue(changed, outermost, undefined) : changed;
}

/** Whether the form shows that a change has been applied or, if its state is `undone`, taken back. */
export function hasLanded(values: Values, change: Change): boolean {
  const address = addressOf(change);
  const isUnchanged = same(valueAt(values, address), valueAt(withChange(values, change), address));
  return isUnchanged && locate(values, address) !== undefined;
}

/**
 * Whether a change would leave its field as it is. Empty text is the same as no value. So is an empty list, unless the
 * list is required: a submit then accepts an empty one, and refuses a missing one.
 */
export function changesNothing(manifest: FormManifest, values: Values, change: Change): boolean {
  const accepted = accept(manifest, values, change);
  if (accepted === change) return false;
  const { before, after, path } = accepted;
  const isEmpty = (value: unknown) =>
    (value ?? "") === "" || (same(value, []) && !fieldAt(manifest, path)?.field.required);
  return same(before, after) || (isEmpty(before) && isEmpty(after));
}

/** A change whose field holds its value. The obstacle keeps the receipt from confirming a guess at a withheld value. */
export function asUnchanged(change: Change): Change {
  const isWithheld = change.touchesHidden || change.obstacle === "not_shared";
  return { ...change, state: "unchanged", obstacle: isWithheld ? "not_shared" : undefined };
}

/** Applies a change to the values as they stand now. One whose row has been removed stays as it is. */
export function accept(manifest: FormManifest, values: Values, change: Change): Change {
  const address = addressOf(change);
  const path = locate(values, address);
  const found = path && fieldAt(manifest, path);
  if (!path || !found) return change;
  const before = getAt(values.fields, path);
  const after = withJsonText(found.field, afterSteps(found.field, before, change.steps));
  const applied: Change = { ...change, label: found.label, path, state: "applied", obstacle: undefined, before, after };
  if (!change.rows) return applied;
  const rearranged = withChange(values, applied);
  const rows = { from: idsOf(values, address), to: idsOf(rearranged, address) };
  const proposedRows = same(rows, change.rows) ? undefined : change.rows;
  return { ...applied, rows, proposedRows, after: valueAt(rearranged, address) };
}

/** The change as Undo would leave it: `undone`, or still applied with the obstacle `edited`. */
export function undo(values: Values, change: Change): Change {
  const { rows, after } = change;
  const address = addressOf(change);
  const undone: Change = { ...change, state: "undone", obstacle: undefined };
  const edited: Change = { ...change, obstacle: "edited" };
  if (!locate(values, address)) return edited;
  if (!rows) return same(valueAt(values, address), after) ? undone : edited;

  const present = idsOf(values, address);
  const isReorderedAgain = !sameOrder(rows.from, rows.to) && !sameOrder(rows.to, present);
  const kept = rows.to.filter((id, position) => {
    const isAdded = present.includes(id) && !rows.from.includes(id);
    return isAdded && !sameFilling(valueAt(values, [...address, id]), getAt(after, [position]));
  });
  undone.rows = { ...rows, kept };
  const movesNoRow = !same(rows.from, rows.to) && same(idsOf(withChange(values, undone), address), present);
  const undoesNothing = movesNoRow || hasLanded(values, undone);
  return isReorderedAgain || undoesNothing ? edited : undone;
}

/** What a host must write to get from one set of values to another: a write for each slot that these changes alter. */
export function writesFor(before: Values, after: Values, changes: readonly Change[]): Write[] {
  const writes = new Map<string, Write>();
  for (const change of changes) {
    const path = slotPathOf(change);
    const value = getAt(after.fields, path);
    if (same(getAt(before.fields, path), value)) continue;
    writes.set(nameOf(path), { path, value, ...(change.address && { rows: after.rows }) });
  }
  for (const { path } of [...writes.values()]) {
    const parents = path.slice(1).map((_, depth) => path.slice(0, depth + 1));
    const emptied = parents.find((parent) => getAt(after.fields, parent) === undefined);
    if (emptied) writes.set(nameOf(emptied), { path: emptied, value: undefined });
  }
  return [...writes.values()];
}
