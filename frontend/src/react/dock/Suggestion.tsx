import { useSyncExternalStore } from "react";
import { type Change, type Conversation, getAt, type JournalEntry } from "../../core";
import { describeValue } from "../../core/form/describe";
import { slotsOf } from "../../core/form/slots";
import { type Obstacle, suggested } from "../../core/patches/reconcile";
import type { Citation } from "../../core/sources/citations";
import type { Searched } from "../../core/sources/findQuote";
import { Button } from "./Button";
import { Sourced } from "./Source";

const WHY: Record<Obstacle, string> = {
  edited: "You changed this field",
  focused: "You were in this field",
  not_shared: "Touches what you did not share",
  stopped: "Came after the assistant stopped",
  form_suggests: "This form only takes suggestions",
  interrupted: "Could not be applied safely",
  declined: "The page did not take this value",
  unsure: "The assistant is unsure",
};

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
  const current = useSyncExternalStore(host.draft.subscribe, () => getAt(host.draft.read().fields, change.path));
  const field = slotsOf(manifest).get(change.name)?.field;
  const words = (value: unknown) => describeValue(field, value) || <em>Empty</em>;
  const reason = [...new Set(change.steps.flatMap((step) => step.reason ?? []))].join(" ");
  const obstacles = new Set([change.obstacle, change.steps.some(({ suggest }) => suggest) && ("unsure" as const)]);
  const why = [...obstacles].flatMap((obstacle) => (obstacle ? WHY[obstacle] : [])).join(". ");
  return (
    <fieldset className="codraft-suggestion" aria-label={`Suggestion for ${change.label}`}>
      <div className="codraft-suggestion-title">
        <strong>{change.label}</strong>
        <span>{why}</span>
      </div>
      <Sourced citations={citations} messages={messages}>
        <dl>
          <dt>Current</dt>
          <dd>{words(current)}</dd>
          <dt>Proposed</dt>
          <dd className="codraft-proposed">{words(suggested(manifest, current, change, entry.opened))}</dd>
          {reason && <dt>Reason</dt>}
          {reason && <dd>{reason}</dd>}
        </dl>
      </Sourced>
      <div className="codraft-actions">
        <Button fleeting kind="quiet" disabled={locked} onPress={() => ledger.dismiss(entry.id, change.name)}>
          Dismiss
        </Button>
        <Button fleeting disabled={locked} onPress={() => ledger.apply(entry.id, change.name)}>
          Apply
        </Button>
      </div>
    </fieldset>
  );
}
