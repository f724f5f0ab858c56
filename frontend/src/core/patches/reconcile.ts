// Decides, change by change, what a patch may write and what it may only suggest. The person always wins: a field is
// written only while it holds what the agent saw and nobody is typing in it. Everything here is pure.

import { fingerprint, same } from "../form/canonical";
import type { Base } from "../form/disclose";
import { getAt, LIST_ITSELF, nameOf } from "../form/paths";
import { idsOf, locate, type Values, valueAt } from "../form/rows";
import { fieldAt, hasRows, type Slot, slotsOf } from "../form/slots";
import type { Operation } from "../generated/wire";
import { newId } from "../ids";
import {
  accept,
  addressOf,
  asUnchanged,
  type Change,
  changesNothing,
  inUse,
  type Obstacle,
  type Situation,
  slotNameOf,
  undo,
  withChange,
} from "./change";
import { type Candidate, candidatesAt } from "./rowChanges";
import { atTurnStart, withSuggested } from "./sameTurn";
import { stepsBySlot, wholeStep } from "./steps";
import { holdsUnshared } from "./unshared";

export interface Proposal {
  /** The patch's id. */
  id?: string;
  operations: readonly Operation[];
  base: Base;
  /** The changes of earlier patches on the same base. */
  earlier: readonly Change[];
  /** The changes of this turn on any base. There are more than `earlier` if the agent has read the form in between. */
  thisTurn?: readonly Change[];
  /** The changes of other turns that landed after the base was taken, as when two messages are sent in a row. */
  meanwhile?: readonly Change[];
  /** Set when nothing may be applied. */
  obstacle?: Obstacle;
}

/** Null for a patch that fails the page's own check. */
export function reconcile(situation: Situation, proposal: Proposal): Change[] | null {
  const bySlot = stepsBySlot(situation.manifest, proposal.operations);
  if (!bySlot) return null;
  const changes = [...slotsOf(situation.manifest)].flatMap(([name, slot]) => {
    const steps = bySlot.get(name);
    return steps ? changesOfSlot(situation, proposal, slot, steps) : [];
  });
  return acceptChanges(situation, changes, ({ state, obstacle }) => state === "pending" && !obstacle);
}

/** Applies the chosen changes in order, each to the values that the one before has left. */
export function acceptChanges(
  situation: Situation,
  changes: Change[],
  isChosen: (change: Change) => boolean,
): Change[] {
  let values: Values = situation;
  return changes.map((change) => {
    const accepted = isChosen(change) ? accept(situation.manifest, values, change) : change;
    if (accepted !== change) values = withChange(values, accepted);
    return accepted;
  });
}

/** Takes back each applied change, unless its field has been edited since or is focused. */
export function undoChanges(situation: Situation, changes: Change[]): Change[] {
  return changes.map((change) => {
    const undone = change.state === "applied" ? undo(situation, change) : change;
    const obstacle = undone.state !== change.state && inUse(situation, addressOf(change));
    return obstacle ? { ...change, obstacle } : undone;
  });
}

/** A journal of the first version suggests a list of rows as a whole. This gives the same suggestion, row by row. */
export function splitByRow(situation: Situation, change: Change, opened: string[]): Change[] {
  const slot = slotsOf(situation.manifest).get(change.name);
  if (change.state !== "pending" || !slot || !hasRows(slot.field)) return [change];
  const proposal = { operations: [], base: { slots: {}, opened }, earlier: [], obstacle: change.obstacle };
  const steps = change.steps.map(({ implied: _, ...step }) => step);
  return changesOfSlot(situation, proposal, slot, steps);
}

/** What a patch asks of one slot, read against what the agent saw there. */
interface SlotRequest {
  candidates: Candidate[];
  /** The values in which the agent counted its positions. */
  seen: Values;
  /** The agent counted on an earlier patch's rows, which were only suggested or have been undone. */
  countsOnUnapplied?: boolean;
}

/** Each comes back pending or unchanged. A pending one with no obstacle may be applied. */
function changesOfSlot(situation: Situation, proposal: Proposal, slot: Slot, steps: Change["steps"]): Change[] {
  const { manifest } = situation;
  const { field, path } = slot;
  const wasShared = isShared(proposal.base, slot);
  const isImplied = steps[0]?.implied;
  if (isImplied && (!wasShared || getAt(situation.fields, path) === undefined)) return [];
  // An agent that leaves out a field which it saw empty does not ask to remove what another turn has put there since.
  const sawNoValue = getAt(proposal.base.slots, [field.name]) === fingerprint(undefined);
  if (isImplied && sawNoValue && proposal.meanwhile?.some((one) => slotNameOf(one) === field.name)) return [];

  const readRequest = hasRows(field) ? requestForRows : requestForField;
  const { candidates, seen, countsOnUnapplied } = readRequest(situation, proposal, slot, steps);

  return candidates.flatMap(({ address, rows, isWholeList, steps, touchesHidden, isStale }): Change[] => {
    const seenPath = locate(seen, address) ?? path;
    const change: Change = {
      name: nameOf(seenPath) + (rows ? LIST_ITSELF : ""),
      label: fieldAt(manifest, seenPath)?.label ?? slot.label,
      path: seenPath,
      ...(hasRows(field) && { address, rows, isWholeList }),
      ...((!wasShared || touchesHidden) && { touchesHidden: true }),
      steps,
      state: "pending",
    };
    const isUnsure = steps.some(({ suggest }) => suggest);
    if (changesNothing(manifest, situation, change)) {
      // A rearrangement is always noted, because the agent's later positions count on it.
      const isWorthNoting = rows || change.touchesHidden || !(isImplied || isUnsure);
      return isWorthNoting ? [asUnchanged(change)] : [];
    }

    // The first obstacle that holds is the one that the person is told.
    change.obstacle = proposal.obstacle;
    if (countsOnUnapplied) change.obstacle ??= "interrupted";
    if (manifest.patchBehavior === "suggest") change.obstacle ??= "form_suggests";
    if (change.touchesHidden) change.obstacle ??= "not_shared";
    change.obstacle ??= inUse(situation, address);
    if (isStale) change.obstacle ??= whyStale(situation, proposal, change);
    if (isUnsure) change.obstacle ??= "unsure";
    return [change];
  });
}

/**
 * For a change whose field no longer holds what the agent saw. The agent may replace a value of its own. But it counted
 * rows in a list that has since become another, so a rearrangement waits for the person.
 */
function whyStale(values: Values, { meanwhile = [] }: Proposal, change: Change): Obstacle | undefined {
  const address = addressOf(change);
  const isAgentsOwn = meanwhile.some((other) => {
    if (other.state !== "applied" || !same(addressOf(other), address)) return false;
    return other.rows ? same(other.rows.to, idsOf(values, address)) : same(other.after, valueAt(values, address));
  });
  if (!isAgentsOwn || !locate(values, address)) return "edited";
  return change.rows ? "overtaken" : undefined;
}

function requestForField(situation: Situation, proposal: Proposal, slot: Slot, steps: Operation[]): SlotRequest {
  const { field, path } = slot;
  const held = getAt(situation.fields, path);
  const touchesHidden = field.item !== null && holdsUnshared(field, held, proposal.base.opened);
  const isStale = hasChangedSinceBase(situation, proposal, slot);
  return { candidates: [{ address: path, steps, touchesHidden, isStale }], seen: situation };
}

function requestForRows(situation: Situation, proposal: Proposal, slot: Slot, steps: Operation[]): SlotRequest {
  const { base, thisTurn = proposal.earlier } = proposal;
  const candidatesGiven = (seen: Values) => {
    const context = {
      current: situation,
      seen,
      atTurnStart: atTurnStart(seen, thisTurn),
      intended: withSuggested(situation.manifest, seen, thisTurn),
      opened: base.opened,
      patchId: proposal.id ?? newId(),
    };
    return candidatesAt(context, { field: slot.field, address: slot.path }, steps);
  };

  if (!isShared(base, slot)) {
    const candidates = candidatesGiven(situation);
    // A right guess at an unshared list must get the same receipt as a wrong one.
    if (candidates.length === 0) candidates.push({ address: slot.path, steps: [], rows: { from: [], to: [] } });
    return { candidates, seen: situation };
  }
  if (!base.lists) {
    // A base of the first version has no rows, so it tells only whether the list as a whole has changed.
    const isStale = hasChangedSinceBase(situation, proposal, slot);
    return { candidates: candidatesGiven(situation).map((one) => ({ ...one, isStale })), seen: situation };
  }

  // The agent counts positions as if its earlier patches had landed. A list that it sets whole has no positions.
  const namesPositions = !wholeStep(steps);
  const assumed = earlierIn(proposal, slot).filter(
    ({ state, rows }) => state === "applied" || (rows && namesPositions),
  );
  let seen = base.lists;
  for (const change of assumed) {
    const { state, proposedRows, rows } = change;
    const wasWrittenAsProposed = (state === "applied" || state === "undone") && !proposedRows;
    const asTheAgentExpects: Change = wasWrittenAsProposed
      ? { ...change, state: "applied" }
      : accept(situation.manifest, seen, { ...change, rows: proposedRows ?? rows });
    seen = withChange(seen, asTheAgentExpects);
  }
  const countsOnUnapplied = assumed.some(({ state }) => state !== "applied" && state !== "unchanged");
  return { candidates: candidatesGiven(seen), seen, countsOnUnapplied };
}

function isShared(base: Base, { field }: Slot): boolean {
  return Object.hasOwn(base.slots, field.name);
}

function earlierIn({ earlier }: Proposal, { field }: Slot): Change[] {
  return earlier.filter((change) => slotNameOf(change) === field.name);
}

/** A value that an earlier patch on the same base has left counts as unchanged. */
function hasChangedSinceBase({ fields }: Values, proposal: Proposal, slot: Slot): boolean {
  const held = getAt(fields, slot.path);
  if (getAt(proposal.base.slots, [slot.field.name]) === fingerprint(held)) return false;
  return !earlierIn(proposal, slot).some(({ state, after }) => state === "applied" && same(after, held));
}
