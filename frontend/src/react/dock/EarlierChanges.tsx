import type { Assistant, JournalEntry } from "../../core";
import type { EarlierJournal } from "../../core/session/earlierJournal";
import { useSelection, useStore } from "../useStore";
import { useWords } from "../useWords";
import { AllSuggestions } from "./AllSuggestions";
import { afterPaint } from "./afterPaint";
import { isBeingWritten, Receipt } from "./Receipt";

const isWorthShowing = (entry: JournalEntry) =>
  !isBeingWritten(entry) && entry.changes.some(({ state }) => state !== "unchanged");

function Journal({ journal, locked }: { journal: EarlierJournal; locked: boolean }) {
  const t = useWords();
  const entries = useStore(afterPaint(journal.ledger.entries)).filter(isWorthShowing);
  if (entries.length === 0) return null;
  return (
    <section className="codraft-turn" aria-label={t("From another conversation")} tabIndex={-1}>
      <h3>{t("From another conversation")}</h3>
      {entries.map((entry) => (
        <Receipt key={entry.id} conversation={journal} entry={entry} locked={locked} />
      ))}
      <AllSuggestions conversation={journal} locked={locked} />
    </section>
  );
}

/** What the draft's other conversations filled in or suggested, with Undo and Apply. */
export function EarlierChanges({ assistant }: { assistant: Assistant }) {
  const paused = useStore(assistant.mode) !== "operate";
  const readOnly = useSelection(assistant.options.client.settings, (settings) => settings?.readOnly === true);
  return useStore(assistant.earlierChanges.journals).map((journal) => (
    <Journal key={journal.sessionId} journal={journal} locked={paused || readOnly} />
  ));
}
