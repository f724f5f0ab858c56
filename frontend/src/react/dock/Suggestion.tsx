import { useSyncExternalStore } from "react";
import type { Change, Conversation, JournalEntry } from "../../core";
import { describeValue } from "../../core/form/describe";
import { locate, valueAt } from "../../core/form/rows";
import { fieldAt } from "../../core/form/slots";
import { isBlank } from "../../core/form/values";
import { accept, addressOf, inUse, isInRowAddedBy, type Obstacle } from "../../core/patches/change";
import { unsharedDroppedBy } from "../../core/patches/unshared";
import type { Citation } from "../../core/sources/citations";
import type { Searched } from "../../core/sources/findQuote";
import { Button } from "./Button";
import { Sourced } from "./Source";

const WHY: Record<Obstacle, string> = {
  edited: "You changed this field",
  overtaken: "An earlier answer changed this list",
  focused: "You were in this field",
  half_typed: "You have not finished typing here",
  not_shared: "Touches what you did not share",
  stopped: "Came after the assistant stopped",
  form_suggests: "This form only takes suggestions",
  interrupted: "Could not be applied safely",
  declined: "The page did not take this value",
  unsure: "The assistant leaves this one to you",
};

const WHY_FOR_ROWS = {
  ...WHY,
  edited: "You changed this list",
  focused: "You were in this list",
  not_shared: "These rows have fields that you did not share",
};

function whyNoRow(change: Change, entries: JournalEntry[]): string {
  const adding = entries.flatMap(({ changes }) => changes).find((other) => isInRowAddedBy(change, other));
  const wasNeverAdded = adding?.state === "pending" || adding?.state === "dismissed";
  return wasNeverAdded ? "Its row has not been added" : "Its row has been removed";
}

interface SuggestionProps {
  conversation: Pick<Conversation, "host" | "manifest" | "ledger">;
  entry: JournalEntry;
  change: Change;
  citations: Citation[] | undefined;
  messages: readonly Searched[] | undefined;
  locked: boolean;
}

/** The whole proposed value, beside the field as it stands now. */
export function Suggestion({ conversation, entry, change, citations, messages, locked }: SuggestionProps) {
  const { host, manifest, ledger } = conversation;
  const { draft } = host;
  const address = addressOf(change);
  const current = useSyncExternalStore(draft.subscribe, () => valueAt(draft.read(), address));
  // The row may move, or be removed, while the suggestion waits.
  const isGone = useSyncExternalStore(draft.subscribe, () => locate(draft.read(), address)?.join()) === undefined;
  const values = draft.read();
  const { label, path, after } = accept(manifest, values, change);
  const situation = { ...values, manifest, focused: [], halfTyped: host.halfTyped?.() };
  const isHalfTyped = !change.rows && isBlank(current) && inUse(situation, address);
  const dropped = unsharedDroppedBy(manifest, values, change, entry.opened);
  const field = fieldAt(manifest, path)?.field;
  const proposed = isGone ? change.steps[0]?.value : after;
  const words = (value: unknown) => describeValue(field, value) || <em>Empty</em>;
  const reason = [...new Set(change.steps.flatMap((step) => step.reason ?? []))].join(" ");
  const obstacles = new Set([change.obstacle]);
  if (change.steps.some(({ suggest }) => suggest)) obstacles.add("unsure");
  const reasons = change.rows ? WHY_FOR_ROWS : WHY;
  const why = [...obstacles].flatMap((obstacle) => (obstacle ? reasons[obstacle] : [])).join(". ");
  return (
    <fieldset className="codraft-suggestion" aria-label={`Suggestion for ${label}`}>
      <div className="codraft-suggestion-title">
        <strong>{label}</strong>
        <span>{isGone ? whyNoRow(change, ledger.entries.get()) : why}</span>
      </div>
      <Sourced citations={citations} messages={messages}>
        <dl>
          <dt>Current</dt>
          <dd>{isHalfTyped ? <em>Half typed</em> : words(current)}</dd>
          <dt>Proposed</dt>
          <dd className="codraft-proposed">{words(proposed)}</dd>
          {reason && <dt>Reason</dt>}
          {reason && <dd>{reason}</dd>}
        </dl>
      </Sourced>
      {dropped.length > 0 && (
        <p>
          <strong>Apply deletes what you did not share:</strong> {dropped.join(", ")}
        </p>
      )}
      <div className="codraft-actions">
        <Button fleeting kind="quiet" disabled={locked} onPress={() => ledger.dismiss(entry.id, change.name)}>
          Dismiss
        </Button>
        <Button fleeting disabled={locked || isGone} onPress={() => ledger.apply(entry.id, change.name)}>
          Apply
        </Button>
      </div>
    </fieldset>
  );
}
