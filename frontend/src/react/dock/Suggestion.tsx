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
import { phrase } from "../../core/words/words";
import { useWords } from "../useWords";
import { Button } from "./Button";
import { Sourced } from "./Source";

const WHY: Record<Obstacle | "unquoted", string> = {
  edited: phrase("You changed this field"),
  overtaken: phrase("An earlier answer changed this list"),
  focused: phrase("You were in this field"),
  half_typed: phrase("You have not finished typing here"),
  not_shared: phrase("Touches what you did not share"),
  stopped: phrase("Came after the assistant stopped"),
  form_suggests: phrase("This form only takes suggestions"),
  interrupted: phrase("Could not be applied safely"),
  declined: phrase("The page did not take this value"),
  unsure: phrase("The assistant leaves this one to you"),
  unquoted: phrase("It came with no quote"),
};

const WHY_FOR_ROWS = {
  ...WHY,
  edited: phrase("You changed this list"),
  focused: phrase("You were in this list"),
  not_shared: phrase("These rows have fields that you did not share"),
};

function whyNoRow(change: Change, entries: JournalEntry[]): string {
  const adding = entries.flatMap(({ changes }) => changes).find((other) => isInRowAddedBy(change, other));
  const wasNeverAdded = adding?.state === "pending" || adding?.state === "dismissed";
  return wasNeverAdded ? phrase("Its row has not been added") : phrase("Its row has been removed");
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
  const t = useWords();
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
  const words = (value: unknown) => describeValue(field, value, t) || <em>{t("Empty")}</em>;
  const reason = [...new Set(change.steps.flatMap((step) => step.reason ?? []))].join(" ");
  const obstacles = new Set<keyof typeof WHY | undefined>([change.obstacle]);
  if (change.steps.some(({ suggest }) => suggest)) obstacles.add("unsure");
  if (change.steps.some(({ unquoted }) => unquoted)) {
    obstacles.add("unquoted");
    if (change.steps.every(({ suggest, unquoted }) => unquoted || !suggest)) obstacles.delete("unsure");
  }
  const reasons = change.rows ? WHY_FOR_ROWS : WHY;
  const why = [...obstacles].flatMap((obstacle) => (obstacle ? t(reasons[obstacle]) : [])).join(". ");
  return (
    <fieldset className="codraft-suggestion" aria-label={t("Suggestion for {label}", { label })}>
      <div className="codraft-suggestion-title">
        <strong>{label}</strong>
        <span>{isGone ? t(whyNoRow(change, ledger.entries.get())) : why}</span>
      </div>
      <Sourced citations={citations} messages={messages}>
        <dl>
          <dt>{t("Current")}</dt>
          <dd dir="auto">{isHalfTyped ? <em>{t("Half typed")}</em> : words(current)}</dd>
          <dt>{t("Proposed")}</dt>
          <dd dir="auto" className="codraft-proposed">
            {words(proposed)}
          </dd>
          {reason && <dt>{t("Reason")}</dt>}
          {reason && <dd dir="auto">{reason}</dd>}
        </dl>
      </Sourced>
      {dropped.length > 0 && (
        <p>
          <strong>{t("Apply deletes what you did not share:")}</strong> {t.list(dropped)}
        </p>
      )}
      <div className="codraft-actions">
        <Button fleeting kind="quiet" disabled={locked} onPress={() => ledger.dismiss(entry.id, change.name)}>
          {t("Dismiss")}
        </Button>
        <Button fleeting disabled={locked || isGone} onPress={() => ledger.apply(entry.id, change.name)}>
          {t("Apply")}
        </Button>
      </div>
    </fieldset>
  );
}
