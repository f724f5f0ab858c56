// The person always wins: a slot is written only while it holds what the agent saw and nobody is typing in it.
// Everything here is pure. A change keeps its own inverse.

import { fingerprint, same } from "../form/canonical";
import type { Base } from "../form/disclose";
import { type Fields, getAt, isObject, overlaps, type Path, type Write, writeAll } from "../form/paths";
import { slotsOf } from "../form/slots";
import type { FormManifest, Operation } from "../generated/wire";
import { propose } from "./propose";
import { type Step, split } from "./split";

/** Why a change was only suggested, or why Undo left it alone. */
export type Obstacle =
  "edited" | "focused" | "not_shared" | "stopped" | "form_suggests" | "interrupted" | "declined" | "unsure";

export interface Change {
  /** The slot. */
  name: string;
  label: string;
  path: Path;
  steps: (Operation & Pick<Step, "implied">)[];
  state: "applied" | "pending" | "dismissed" | "undone";
  obstacle?: Obstacle;
  /** Once it has been applied: what the slot held, which is the inverse, and what it was given. */
  before?: unknown;
  after?: unknown;
}

export interface Situation {
  manifest: FormManifest;
  fields: Fields;
  focused: string[];
}

export interface Proposal {
  operations: readonly Operation[];
  base: Base;
  /** The changes of earlier patches on the same base. */
  earlier: readonly Change[];
  /** Set when nothing may be applied. */
  obstacle?: Obstacle;
}

/** Null for a patch that fails the page's own check. */
export function reconcile({ manifest, fields, focused }: Situation, proposal: Proposal): Change[] | null {
  const { base, earlier } = proposal;
  const bySlot = split(manifest, proposal.operations);
  if (!bySlot) return null;
  return [...slotsOf(manifest)].flatMap(([name, { field, path, label }]): Change[] => {
    const steps = bySlot.get(name);
    if (!steps) return [];
    const before = getAt(fields, path);
    const seen = getAt(base.slots, [name]);
    const { value: after, touchesHidden } = propose(field, before, steps, base.opened);
    if (steps[0]?.implied && (!seen || before === undefined || same(before, after))) return [];
    const unsure = steps.some(({ suggest }) => suggest);
    // Only for a field that the agent was shown: otherwise the receipt would confirm a guess at a withheld value.
    if (unsure && seen && !touchesHidden && same(before, after)) return [];
    const unchanged =
      seen === fingerprint(before) ||
      earlier.some((change) => change.name === name && change.state === "applied" && same(change.after, before));

    let obstacle = proposal.obstacle;
    if (manifest.patchBehavior === "suggest") obstacle ??= "form_suggests";
    if (!seen || touchesHidden) obstacle ??= "not_shared";
    if (focused.some((other) => overlaps(name, other))) obstacle ??= "focused";
    if (!unchanged) obstacle ??= "edited";
    if (unsure) obstacle ??= "unsure";
    const change = { name, label, path, steps };
    return [obstacle ? { ...change, state: "pending", obstacle } : { ...change, state: "applied", before, after }];
  });
}

/** What a suggestion would make of its slot as that stands now. */
export function suggested(manifest: FormManifest, current: unknown, change: Change, opened: string[]): unknown {
  const slot = slotsOf(manifest).get(change.name);
  return slot ? propose(slot.field, current, change.steps, opened).value : current;
}

/** The person's own Apply. */
export function accept({ manifest, fields }: Situation, change: Change, opened: string[]): Change {
  const before = getAt(fields, change.path);
  const after = suggested(manifest, before, change, opened);
  return { ...change, state: "applied", obstacle: undefined, before, after };
}

export function undo({ fields, focused }: Situation, change: Change): Change {
  if (change.state !== "applied") return change;
  if (!same(getAt(fields, change.path), change.after)) return { ...change, obstacle: "edited" };
  if (focused.some((other) => overlaps(change.name, other))) return { ...change, obstacle: "focused" };
  return { ...change, state: "undone", obstacle: undefined };
}

/** What a slot must hold for this change to have taken effect. */
export function targetOf(change: Change): unknown {
  return change.state === "undone" ? change.before : change.after;
}

/** The writes that bring these changes about. A parent that is left empty goes too, as it came with its child. */
export function writesFor(fields: Fields, changes: readonly Change[]): Write[] {
  const writes: Write[] = changes
    .map((change) => ({ path: change.path, value: targetOf(change) }))
    .filter(({ path, value }) => !same(getAt(fields, path), value));
  let result = writeAll(fields, writes);
  for (const { path, value } of writes) {
    const parent = { path: path.slice(0, -1), value };
    const held = getAt(result, parent.path);
    if (value !== undefined || parent.path.length === 0 || !isObject(held) || Object.keys(held).length > 0) continue;
    // The loop reaches this write too, and so climbs.
    writes.push(parent);
    result = writeAll(result, [parent]);
  }
  return writes;
}
