// Every user's sessions, with those that have released nothing.

import { ClockCounterClockwiseIcon } from "@phosphor-icons/react";
import { Link } from "wouter";
import type { AuditSession, AuditSessions } from "../../core";
import { formatMoment } from "../ui/dates";
import { EmptyList } from "../ui/EmptyList";
import { addressOf, isNarrowed, type Question } from "./address";
import { Scope } from "./Scope";
import { closingOf, counted, PhaseTag, titleOf } from "./sessionLabels";

export function Sessions({ question, answer }: { question: Question; answer: AuditSessions }) {
  return (
    <>
      <Scope lead="In use at some time" answer={answer} />
      {answer.sessions.length === 0 ? (
        <EmptyList Icon={ClockCounterClockwiseIcon}>
          {isNarrowed(question) ? "No session matches." : "Nobody has opened AI help yet."}
        </EmptyList>
      ) : (
        <ul className="rows">
          {answer.sessions.map((session) => (
            <Row key={session.session} question={question} session={session} />
          ))}
        </ul>
      )}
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
