// One session at any version. With the slider at its end, the page follows the session as it goes on.

import { useId, useState } from "react";
import { Link } from "wouter";
import type { AuditReplay } from "../../core";
import { formatMoment } from "../ui/dates";
import { Notice } from "../ui/Notice";
import { addressOf, useQuestion } from "./address";
import { EndSession } from "./EndSession";
import { EraseSession } from "./EraseSession";
import { FieldsByRecipient } from "./FieldsByRecipient";
import { closingOf, PhaseTag, titleOf } from "./sessionLabels";
import { Timeline } from "./Timeline";
import { useAudit } from "./useAudit";

// Overwriting stores nothing, so the socket does not report its end.
const isInProgress = ({ unfinished }: AuditReplay) => unfinished === true;

export function Replay({ sessionId }: { sessionId: string }) {
  const question = useQuestion();
  const [showsValues, setShowsValues] = useState(false);
  // The version that the slider is on, or null at its end.
  const [chosen, setChosen] = useState<number | null>(null);
  const path = `/api/audit/sessions/${encodeURIComponent(sessionId)}?values=${showsValues}`;
  const { data, refusal } = useAudit<AuditReplay>(path, sessionId, { isInProgress });
  return (
    <>
      <div className="audit-line">
        <Link href={addressOf(question)}>Back to the {question.view}</Link>
        <label className="actions">
          Show values and messages
          <input
            type="checkbox"
            className="switch"
            checked={showsValues}
            onChange={() => setShowsValues(!showsValues)}
          />
        </label>
      </div>
      {refusal && <Notice tone="warning">{refusal.error}</Notice>}
      {data && <AtVersion {...data} chosen={chosen} onChoose={setChosen} />}
    </>
  );
}

interface Props extends AuditReplay {
  chosen: number | null;
  onChoose: (version: number | null) => void;
}

function AtVersion({ session, steps, unfinished = false, chosen, onChoose }: Props) {
  const slider = useId();
  const first = steps[0]?.version ?? 1;
  const version = Math.max(first, chosen ?? session.version);
  const past = steps.filter((step) => step.version <= version);
  const last = past.at(-1);
  const latest = version === session.version;
  // A session expires without an event, so the latest phase is the session's own and not its last step's.
  const phase = latest || !last ? session.phase : last.phase;
  const recipient = phase === "expired" ? null : last?.recipient;
  return (
    <>
      <section className="card stack" aria-label="Replay">
        <div className="audit-heading">
          <div className="widget-header">
            <h2>{titleOf(session)}</h2>
            <PhaseTag phase={phase} />
          </div>
          <p className="muted">
            <code>{session.session}</code> · {formatMoment(session.beganAt)}
          </p>
        </div>
        <div>
          <div className="audit-line">
            <label htmlFor={slider}>Version</label>
            <span className="muted">{latest ? `${version}, the latest` : `${version} of ${session.version}`}</span>
          </div>
          <input
            id={slider}
            className="audit-slider"
            type="range"
            min={first}
            max={session.version}
            value={version}
            disabled={first === session.version}
            aria-valuetext={`${version} of ${session.version}: ${last?.summary}`}
            onChange={({ target }) => onChoose(target.valueAsNumber < session.version ? target.valueAsNumber : null)}
          />
          <p className="muted audit-heading">{last?.summary}</p>
        </div>
        <p>
          {recipient ? `${recipient} holds the consent of ${session.user}.` : "No consent is live."}{" "}
          {latest && closingOf(session)}{" "}
          {session.partOf && <Link href={`/audit/${session.partOf}`}>See the session that launched it.</Link>}
        </p>
        {unfinished && <Notice tone="warning">Not all of its content has been overwritten yet.</Notice>}
        {session.phase === "erased" && !unfinished && (
          <p className="muted">Its values, messages and files are no longer on record.</p>
        )}
        <EndSession session={session} />
        <EraseSession session={session} unfinished={unfinished} />
      </section>
      <FieldsByRecipient steps={past} isRetired={phase === "retired"} />
      <Timeline steps={past} />
    </>
  );
}
