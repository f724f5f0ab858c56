// Marks fields and announces changes as a ledger goes. A highlight comes only from a write seen as it happens, so none
// returns after a reload. A pending mark comes from the journal, so it stays while its suggestion waits.
// A highlight goes when its value does, whoever changed it. A mark in a list follows its row.

import { same } from "../form/canonical";
import { getAt, LIST_ITSELF, nameOf, overlaps, type Path } from "../form/paths";
import { type Address, locate, type RowIds, type Values, valueAt } from "../form/rows";
import { filledPaths, isCleared } from "../form/values";
import type { DraftSource } from "../hosts/draftSource";
import type { Unsubscribe } from "../store";
import { phrase } from "../words/words";
import { addressOf, type Change, hasLanded } from "./change";
import type { Ledger, Outcome } from "./ledger";
import type { Mark, Marks, Sentence } from "./marks";

const HIGHLIGHT_MS = 4000;
const ANNOUNCEMENTS: [(change: Change) => boolean, string][] = [
  [(change) => change.state === "applied" && !isCleared(change.after), phrase("AI help filled in {fields}.")],
  [(change) => change.state === "applied" && isCleared(change.after), phrase("AI help cleared {fields}.")],
  [({ state }) => state === "pending", phrase("AI help has a suggestion for {fields}.")],
  [({ state }) => state === "undone", phrase("Restored {fields}.")],
];

/** What a mark is on: the change's own address, or a field inside a row that it added. */
interface Target {
  change: Change;
  address: Address;
  inside?: Path;
}

function targetsOf(change: Change): Target[] {
  const { rows, after } = change;
  const address = addressOf(change);
  const inNewRows = (rows?.to ?? []).flatMap((id, position) => {
    const filled = rows?.from.includes(id) ? [] : filledPaths(getAt(after, [position]));
    return filled.map((inside) => ({ change, address: [...address, id], inside }));
  });
  return inNewRows.length > 0 ? inNewRows : [{ change, address }];
}

/** Whether the form still holds what an applied change put there. */
function stillHolds(values: Values, { change, address, inside }: Target): boolean {
  const { rows, after } = change;
  if (!rows) return same(valueAt(values, address), after);
  if (!inside) return hasLanded(values, change);
  const position = rows.to.indexOf(Number(address.at(-1)));
  return same(getAt(valueAt(values, address), inside), getAt(after, [position, ...inside]));
}

function announcementOf({ changes }: Outcome): Sentence[] {
  return ANNOUNCEMENTS.flatMap(([isMeant, english]): Sentence[] => {
    const labels = changes.filter(isMeant).map(({ label }) => label);
    return labels.length > 0 ? [[english, labels]] : [];
  });
}

export function followLedger(marks: Marks, ledger: Ledger, draft: DraftSource): Unsubscribe {
  let highlighted: Target[] = [];
  let timer: ReturnType<typeof setTimeout> | undefined;
  /** The rows' ids when the marks were last placed, if any mark is in a list. */
  let placedFor: RowIds | undefined;

  const namesOf = ({ change, address, inside }: Target): string[] => {
    if (!change.address) return [change.name];
    const reading = draft.read();
    placedFor = reading.rows;
    const path = locate(reading, address);
    const suffix = change.rows && !inside ? LIST_ITSELF : "";
    return path ? [marks.shownOn(nameOf([...path, ...(inside ?? [])]) + suffix)] : [];
  };

  const show = (targets = highlighted) => {
    highlighted = targets;
    placedFor = undefined;
    const changes = ledger.entries.get().flatMap((entry) => entry.writing ?? entry.changes);
    const pending = changes.filter(({ state }) => state === "pending").flatMap(targetsOf);
    const marked = (some: Target[], mark: Mark) => some.flatMap(namesOf).map((name): [string, Mark] => [name, mark]);
    marks.setFor(ledger, [...marked(highlighted, "applied"), ...marked(pending, "pending")]);
  };

  const stops = [
    ledger.entries.subscribe(() => show()),
    ledger.outcomes.subscribe((outcome) => {
      marks.announcement.set(announcementOf(outcome));
      const applied = outcome.changes.filter(({ state }) => state === "applied");
      if (applied.length === 0) {
        const names = outcome.changes.map(({ name }) => name);
        return show(highlighted.filter(({ change }) => !names.includes(change.name)));
      }
      show(applied.flatMap(targetsOf));
      clearTimeout(timer);
      timer = setTimeout(() => show([]), HIGHLIGHT_MS);
    }),
    draft.subscribe((event) => {
      if (highlighted.length === 0 && placedFor === undefined) return;
      const reading = draft.read();
      const haveRowsChanged = placedFor !== undefined && placedFor !== reading.rows;
      const isEdited = (target: Target) =>
        event.type === "edit" && namesOf(target).some((name) => overlaps(name, event.name));
      const untouched = highlighted.filter((target) => !isEdited(target) && stillHolds(reading, target));
      if (haveRowsChanged || untouched.length < highlighted.length) show(untouched);
    }),
  ];
  show();
  return () => {
    for (const stop of stops) stop();
    clearTimeout(timer);
    marks.setFor(ledger, undefined);
    marks.announcement.set([]);
  };
}
