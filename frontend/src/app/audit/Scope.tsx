// What a list covers: the span of time that its filters were read as, and what could not be searched.

import type { AuditSessions } from "../../core";
import { formatMoment } from "../ui/dates";
import { Notice } from "../ui/Notice";

export function Scope({ lead, answer }: { lead: string; answer: Pick<AuditSessions, "since" | "until" | "notes"> }) {
  const { since, until, notes } = answer;
  return (
    <>
      {(since || until) && (
        <p className="muted">
          {lead} {since && `from ${formatMoment(since)}`} {until && `before ${formatMoment(until)}`}
        </p>
      )}
      {notes.map((note) => (
        <Notice key={note}>{note}</Notice>
      ))}
    </>
  );
}
