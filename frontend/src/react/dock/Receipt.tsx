import { memo } from "react";
import { type Change, type Conversation, getAt, type JournalEntry } from "../../core";
import { same } from "../../core/form/canonical";
import { slotsOf } from "../../core/form/slots";
import type { Placed } from "../../core/session/transcript";
import { useSelection, useStore } from "../useStore";
import { afterPaint } from "./afterPaint";
import { Button } from "./Button";
import { Suggestion } from "./Suggestion";

const SUMMARIES: [string, (change: Change) => boolean][] = [
  ["Filled in", ({ state, obstacle }) => state === "applied" && !obstacle],
  ["Restored", ({ state }) => state === "undone"],
  ["Left alone, as changed since", ({ state, obstacle }) => state === "applied" && obstacle === "edited"],
  ["Left alone, as you were in it", ({ state, obstacle }) => state === "applied" && obstacle === "focused"],
  ["Could not be restored", ({ state, obstacle }) => state === "applied" && obstacle === "declined"],
  ["Dismissed", ({ state }) => state === "dismissed"],
];

interface Props {
  conversation: Pick<Conversation, "host" | "manifest" | "ledger">;
  locked: boolean;
}

/** What one entry of the journal did, with its Undo and its suggestions. */
export function Receipt({ conversation, entry, locked }: Props & { entry: JournalEntry }) {
  const { ledger, host } = conversation;
  const { changes } = entry;
  const lines = SUMMARIES.map(([words, test]) => ({ words, found: changes.filter(test) })).filter(
    ({ found }) => found[0],
  );
  // Undoing a later patch can hand a field back to this one.
  const undoable = useSelection(afterPaint(ledger.entries), () =>
    changes.some(
      ({ state, obstacle, path, after }) =>
        state === "applied" && (obstacle !== "edited" || same(getAt(host.draft.read().fields, path), after)),
    ),
  );
  return (
    <div className="codraft-receipt" tabIndex={-1}>
      {changes.length === 0 && (
        <p className="codraft-aside">
          {entry.refused ? "A change that did not fit this form was refused." : "There was nothing to change."}
        </p>
      )}
      {lines.length > 0 && (
        <div className="codraft-summary">
          <div>
            {lines.map(({ words, found }) => (
              <p key={words}>
                <span>{words}:</span> {found.map(({ label }) => label).join(", ")}
              </p>
            ))}
          </div>
          {undoable && (
            <Button fleeting disabled={locked} onPress={() => ledger.undo(entry.id)}>
              Undo
            </Button>
          )}
        </div>
      )}
      {changes.map(
        (change) =>
          change.state === "pending" && <Suggestion key={change.name} {...{ conversation, entry, change, locked }} />,
      )}
    </div>
  );
}

/** A session's patch. One that this tab's journal no longer holds is told from the server's receipt, without Undo. */
export const PatchReceipt = memo(({ conversation, patch, locked }: Props & { patch: Placed }) => {
  const { ledger, manifest } = conversation;
  const entry = useSelection(afterPaint(ledger.entries), () => ledger.find(patch.patchId));
  // A patch's first write takes a moment, and until it lands there is nothing true to say.
  if (entry?.writing && entry.changes.some(({ obstacle }) => obstacle === "interrupted")) return null;
  if (entry) return <Receipt conversation={conversation} entry={entry} locked={locked} />;
  if (!patch.receipt) return locked ? <p className="codraft-aside">A change is waiting.</p> : null;
  const labels = patch.receipt.appliedFields.map((name) => slotsOf(manifest).get(name)?.label ?? name);
  return (
    <p className="codraft-aside">{labels[0] ? `Filled in earlier: ${labels.join(", ")}` : "No field was changed."}</p>
  );
});

/** Apply all and Dismiss all, once there is more than one suggestion. */
export function AllSuggestions({ conversation: { ledger }, locked }: Props) {
  const entries = useStore(afterPaint(ledger.entries));
  const count = entries
    .flatMap((entry) => entry.writing ?? entry.changes)
    .filter(({ state }) => state === "pending").length;
  if (count < 2) return null;
  const each = (action: "apply" | "dismiss") => () => {
    for (const { id } of entries) void ledger[action](id);
  };
  return (
    <div className="codraft-actions">
      <span className="codraft-aside">{count} suggestions</span>
      <Button fleeting kind="quiet" disabled={locked} onPress={each("dismiss")}>
        Dismiss all
      </Button>
      <Button fleeting disabled={locked} onPress={each("apply")}>
        Apply all
      </Button>
    </div>
  );
}
