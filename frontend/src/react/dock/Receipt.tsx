import { memo, useMemo } from "react";
import type { Change, Conversation, JournalEntry } from "../../core";
import { describeValue } from "../../core/form/describe";
import { fieldAt, slotsOf } from "../../core/form/slots";
import { isCleared } from "../../core/form/values";
import { undo } from "../../core/patches/change";
import { suggestionsIn } from "../../core/patches/repeats";
import type { Placed } from "../../core/session/transcript";
import { type Citations, citationsFor, citationsOfPatch, citationsOfSet } from "../../core/sources/citations";
import type { Searched } from "../../core/sources/findQuote";
import type { Words } from "../../core/words/words";
import { useSelection } from "../useStore";
import { useWords } from "../useWords";
import { afterPaint } from "./afterPaint";
import { Button } from "./Button";
import { Sourced } from "./Source";
import { Suggestion } from "./Suggestion";

/** More filled fields than this are listed, and not named in one line. */
const NAMED_IN_LINE = 6;

const isFilled = ({ state, obstacle }: Change) => state === "applied" && !obstacle;

/** The labels of what Undo left because the person had changed it: a field, or rows that the agent had added. */
function changedSince({ state, obstacle, label, rows, keptLabels }: Change): string[] {
  if (state === "applied" && obstacle === "edited") return [label];
  return keptLabels ?? rows?.kept?.map((id) => `${label} ${rows.to.indexOf(id) + 1}`) ?? [];
}

function summaryLines(t: Words, changes: Change[]): { words: string; fields: string }[] {
  const labels = (state: Change["state"], obstacle?: Change["obstacle"]) =>
    changes.filter((one) => one.state === state && (!obstacle || one.obstacle === obstacle)).map(({ label }) => label);
  const dismissed = (lapsed?: Change["lapsed"]) =>
    changes.filter((one) => one.state === "dismissed" && one.lapsed === lapsed).map(({ label }) => label);
  const lines = [
    {
      words: t("Filled in:"),
      fields: inOneLine(
        t,
        changes.filter((one) => isFilled(one) && !isCleared(one.after)),
      ),
    },
    {
      words: t("Cleared:"),
      fields: inOneLine(
        t,
        changes.filter((one) => isFilled(one) && isCleared(one.after)),
      ),
    },
    {
      words: t("No change needed:"),
      fields: inOneLine(
        t,
        changes.filter(({ state }) => state === "unchanged"),
      ),
    },
    { words: t("Restored:"), fields: t.list(labels("undone")) },
    { words: t("Left alone, as changed since:"), fields: t.list(changes.flatMap(changedSince)) },
    { words: t("Left alone, as you were in it:"), fields: t.list(labels("applied", "focused")) },
    { words: t("Left alone, as it is half typed:"), fields: t.list(labels("applied", "half_typed")) },
    { words: t("Could not be restored:"), fields: t.list(labels("applied", "declined")) },
    { words: t("Dismissed:"), fields: t.list(dismissed()) },
    { words: t("Replaced by a later change:"), fields: t.list(dismissed("replaced")) },
    { words: t("Not applied before the submit:"), fields: t.list(dismissed("submitted")) },
  ];
  return lines.filter(({ fields }) => fields);
}

function inOneLine(t: Words, changes: Change[]): string {
  return changes.length > NAMED_IN_LINE
    ? t("{count} field|{count} fields", { count: changes.length })
    : t.list(changes.map(({ label }) => label));
}

/** The names of an entry's suggestions that a later entry repeats, one on each line. */
function repeatedIn(entries: JournalEntry[], id: string): string {
  const entry = entries.find((one) => one.id === id);
  const shown = suggestionsIn(entries);
  const changes = entry?.writing ?? entry?.changes ?? [];
  return changes.flatMap((one) => (one.state === "pending" && !shown.includes(one) ? one.name : [])).join("\n");
}

/** A patch's first write takes a moment, and until it lands there is nothing true to say. */
export function isBeingWritten({ writing, changes }: JournalEntry): boolean {
  return writing !== undefined && changes.some(({ obstacle }) => obstacle === "interrupted");
}

interface Props {
  conversation: Pick<Conversation, "host" | "manifest" | "ledger">;
  /** The conversation's, in which quotes are found. An outside agent on the bridge has none. */
  messages?: readonly Searched[];
  locked: boolean;
}

interface ValuesProps extends Pick<Props, "messages"> {
  rows: { name: string; label: string; value?: string }[];
  citations: Citations;
}

function Values({ rows, citations, messages }: ValuesProps) {
  const t = useWords();
  return (
    <ul className="codraft-values">
      {rows.map(({ name, label, value }) => (
        <li key={name}>
          <Sourced citations={citationsFor(citations, name)} messages={messages}>
            <p>
              <span>{value === undefined ? label : t("{label}:", { label })}</span>{" "}
              {value === "" ? <em>{t("Empty")}</em> : <bdi>{value}</bdi>}
            </p>
          </Sourced>
        </li>
      ))}
    </ul>
  );
}

/** What one entry of the journal did, with its Undo and its suggestions. */
export function Receipt(props: Props & { entry: JournalEntry; citations?: Citations }) {
  const t = useWords();
  const { conversation, entry, messages, locked, citations = citationsOfSet(entry) } = props;
  const { ledger, host, manifest } = conversation;
  const { changes } = entry;
  const filled = changes.filter(isFilled);
  // A value that Undo had to leave in its field keeps its source.
  const standing = changes.filter(({ state, obstacle }) => state === "applied" && obstacle !== "edited");
  const listed = filled.length > NAMED_IN_LINE || standing.some(({ name }) => citationsFor(citations, name));
  const rows = (listed ? standing : []).map(({ name, label, path, after }) => {
    return { name, label, value: describeValue(fieldAt(manifest, path)?.field, after, t) };
  });
  const lines = summaryLines(t, changes);
  const pending = changes.filter(({ state }) => state === "pending");
  const repeatedNames = useSelection(afterPaint(ledger.entries), () => repeatedIn(ledger.entries.get(), entry.id));
  const repeated = pending.filter(({ name }) => repeatedNames.split("\n").includes(name));
  const suggestions = pending.filter((change) => !repeated.includes(change));
  if (repeated.length > 0) lines.push({ words: t("Suggested again later:"), fields: inOneLine(t, repeated) });
  // A list of values may push the suggestions out of view.
  if (listed && suggestions.length > 0) lines.push({ words: t("Suggested below:"), fields: inOneLine(t, suggestions) });
  // A field that Undo has left alone can be undone after all, once Undo of a later patch has put its value back.
  const canUndo = (change: Change) =>
    change.state === "applied" && (change.obstacle !== "edited" || undo(host.draft.read(), change).state === "undone");
  const undoable = useSelection(afterPaint(ledger.entries), () => !entry.submitted && changes.some(canUndo));
  return (
    <div className="codraft-receipt" tabIndex={-1}>
      {changes.length === 0 && (
        <p className="codraft-aside">
          {entry.refused ? t("A change that did not fit this form was refused.") : t("There was nothing to change.")}
        </p>
      )}
      {lines.length > 0 && (
        <div className="codraft-summary">
          <div>
            {lines.map(({ words, fields }) => (
              <p key={words}>
                <span>{words}</span> {fields}
              </p>
            ))}
          </div>
          {undoable && (
            <Button fleeting disabled={locked} onPress={() => ledger.undo(entry.id)}>
              {t("Undo")}
            </Button>
          )}
          {listed && <Values {...{ rows, citations, messages }} />}
        </div>
      )}
      {suggestions.map((change) => (
        <Suggestion
          key={change.name}
          citations={citationsFor(citations, change.name)}
          {...{ conversation, entry, change, messages, locked }}
        />
      ))}
    </div>
  );
}

/** A session's patch. One that this tab's journal no longer holds is told from the server's receipt, without Undo. */
export const PatchReceipt = memo(({ conversation, patch, messages, locked }: Props & { patch: Placed }) => {
  const t = useWords();
  const { ledger, manifest } = conversation;
  const { operations, turnId } = patch;
  const entry = useSelection(afterPaint(ledger.entries), () => ledger.find(patch.patchId));
  const citations = useMemo(
    () => operations && citationsOfPatch(manifest, operations, turnId),
    [manifest, operations, turnId],
  );
  if (entry && isBeingWritten(entry)) return null;
  if (entry) return <Receipt {...{ conversation, entry, citations, messages, locked }} />;
  if (!patch.receipt) return locked ? <p className="codraft-aside">{t("A change is waiting.")}</p> : null;
  const rows = patch.receipt.appliedFields.map((name) => ({ name, label: slotsOf(manifest).get(name)?.label ?? name }));
  if (citations && rows.some(({ name }) => citationsFor(citations, name))) {
    return (
      <div className="codraft-summary">
        <span>{t("Filled in earlier:")}</span>
        <Values {...{ rows, citations, messages }} />
      </div>
    );
  }
  const labels = t.list(rows.map(({ label }) => label));
  return (
    <p className="codraft-aside">{labels ? `${t("Filled in earlier:")} ${labels}` : t("No field was changed.")}</p>
  );
});
