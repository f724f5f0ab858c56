// Every user's sessions, with those that have released nothing.

import { ClockCounterClockwiseIcon } from "@phosphor-icons/react";
import { Link } from "wouter";
import type { AuditSession } from "../../core";
import { formatMoment } from "../ui/dates";
import { EmptyList } from "../ui/EmptyList";
import { addressOf, type Question } from "./address";
import { closingOf, counted, PhaseTag, titleOf } from "./sessionLabels";

export function Sessions({ question, sessions }: { question: Question; sessions: readonly AuditSession[] }) {
  const { filters, before } = question;
  if (sessions.length === 0) {
    const isEverything = !before && Object.keys(filters).length === 0;
    return (
      <EmptyList Icon={ClockCounterClockwiseIcon}>
        {isEverything ? "Nobody has opened AI help yet." : "No session matches. Check the spelling of each filter."}
      </EmptyList>
    );
  }
  return (
    <>
      {(filters.since || filters.until) && <p className="muted">These were in use at some time in that span.</p>}
      <ul className="rows">
        {sessions.map((session) => (
          <Row key={session.session} question={question} session={session} />
        ))}
      </ul>
    </>
  );
}

function Row({ question, session }: { question: Question; session: AuditSession }) {
  return (
    <li>
      <div className="audit-line">
        <Link href={addressOf(question, session.session)}>{titleOf(session)}</Link>
        <time className="muted" dateTime={session.beganAt}>
          {formatMoment(session.beganAt)}
        </time>
      </div>
      <div className="tags">
        <PhaseTag phase={session.phase} />
        {session.recipients.map((recipient) => (
          <span key={recipient} className="tag">
            {recipient}
          </span>
        ))}
        {session.phase !== "retired" && <span className="tag">{counted(session.releases, "release")}</span>}
      </div>
      {session.closedAt && <p className="muted">{closingOf(session)}</p>}
    </li>
  );
}
