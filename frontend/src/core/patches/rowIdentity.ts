// Decides which old row each of an agent's rows continues.
//
// A row keeps what the agent could not see, such as an unticked id number. So where rows hide something, a row counts
// as an old row only when that is certain. Otherwise it is a new row, and the old one goes with all that it holds.

import { getAt, type Path } from "../form/paths";
import { pairRows } from "../form/rows";
import { filledPaths, lostPaths, sameFilling } from "../form/values";
import { type Field, FORM_FIELDS, type Operation } from "../generated/wire";
import { wholeStep } from "./steps";

/** What the agent is shown of a row. */
export interface OldRow {
  seen: unknown;
  /** Without what the agent has written in it during this turn. */
  atTurnStart: unknown;
}

export interface ProposedRow {
  value: unknown;
  /** Set when the agent named the row by its position. */
  position?: number;
  steps: Operation[];
}

interface Leaf {
  path: Path;
  isText: boolean;
}

/** The fields of a row. A list inside it counts as one. */
function leavesOf(field: Field, path: Path = []): Leaf[] {
  if (field.kind !== "object") return [{ path, isText: field.kind === "text" }];
  return field.children.flatMap((child) => leavesOf(child, [...path, child.key]));
}

/**
 * Whether a row that is written field by field is still the same row. It is if no text is overwritten, and also if a
 * text is all that changes, as when Bob becomes Robert. But Ann does not become Bob while another row is Bob's.
 */
function isCorrection(item: Field, old: OldRow, value: unknown, all: OldRow[]): boolean {
  const leaves = leavesOf(item);
  const differingFrom = ({ atTurnStart }: OldRow) =>
    leaves.filter(({ path }) => !sameFilling(getAt(atTurnStart, path), getAt(value, path)));
  const changed = differingFrom(old);
  const overwritesText = changed.some(({ path, isText }) => isText && getAt(old.atTurnStart, path));
  if (!overwritesText) return true;
  const hasTextsOf = (other: OldRow) => !differingFrom(other).some(({ isText }) => isText);
  return changed.length === 1 && !all.some(hasTextsOf);
}

/** How likely it is that a row which the agent wrote continues an old one. 0 is not at all. */
function likeness(old: OldRow, value: unknown, inPlace: boolean, mustBeCertain: boolean): number {
  // No count of kept fields, below, can be higher than this.
  if (sameFilling(old.seen, value)) return FORM_FIELDS;
  const compared = mustBeCertain ? old.atTurnStart : old.seen;
  const filled = filledPaths(compared);
  const lost = lostPaths(compared, value);
  const kept = filled.length - lost.length;
  // One kept value says more than the position does.
  if (!mustBeCertain) return kept > 0 ? kept + 1 : Number(inPlace);
  // Text is what tells people apart. Cy Smith and Dora Smith may agree in everything else.
  const isText = (path: Path) => typeof getAt(compared, path) === "string";
  const isCertain = filled.some(isText) ? !lost.some(isText) : inPlace && lost.length === 0;
  return isCertain ? kept + 1 : 0;
}

/** For each proposed row that continues an old one, the old row's position. */
export function originsOf(
  item: Field,
  before: OldRow[],
  rows: ProposedRow[],
  mustBeCertain: boolean,
): Map<number, number> {
  // A row that is named by its position stays that row, unless hidden values are at stake and it has been written over.
  const staying: [to: number, from: number][] = [];
  for (const [to, { position = -1, steps, value }] of rows.entries()) {
    const old = before[position];
    if (!old) continue;
    const needsNoProof = steps.length === 0 || !mustBeCertain;
    if (needsNoProof || (!wholeStep(steps) && isCorrection(item, old, value, before))) staying.push([to, position]);
  }
  return pairRows({ before: before.length, after: rows.length }, staying, (from, to) => {
    const { position = to, steps, value } = rows[to] as ProposedRow;
    const old = before[from] as OldRow;
    const isAddedByField = position >= before.length && !wholeStep(steps);
    if (isAddedByField && !sameFilling(old.seen, value)) return 0;
    return likeness(old, value, from === position, mustBeCertain);
  });
}
