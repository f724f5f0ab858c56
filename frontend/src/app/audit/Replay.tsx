// One session at any version. With the slider at its end, the page follows the session as it goes on.

import { useId, useState } from "react";
import type { AuditReplay } from "../../core";
import { Link } from "../router";
import { formatMoment } from "../ui/dates";
import { Notice } from "../ui/Notice";
import { Exposure } from "./Exposure";
import { PhaseTag, titleOf } from "./parts";
import { Timeline } from "./Timeline";
import { AUDIT, useAudit } from "./useAudit";

export function Replay({ sessionId }: { sessionId: string }) {
  const [values, setValues] = useState(false);
  const [pinned, setPinned] = useState<number | null>(null);
  const path = `${AUDIT}/${encodeURIComponent(sessionId)}?values=${values}`;
  const { data, refusal } = useAudit<AuditReplay>(path, sessionId);
  return (
    <>
      <div className="audit-line">
        <Link href="/audit">All sessions</Link>
        <label className="actions">
          Show values and messages
          <input type="checkbox" className="switch" checked={values} onChange={() => setValues(!values)} />
        </label>
      </div>
      {refusal && <Notice tone="warning">{refusal.error}</Notice>}
      {data && <AtVersion {...data} pinned={pinned} onPin={setPinned} />}
    </>
  );
}

interface Props extends AuditReplay {
  pinned: number | null;
  onPin: (version: number | null) => void;
}

function AtVersion({ session, steps, pinned, onPin }: Props) {
  const slider = useId();
  const first = steps[0]?.version ?? 1;
  const version = Math.max(first, pinned ?? session.version);
  const past = steps.filter((step) => step.version <= version);
  const last = past.at(-1);
  const latest = version === session.version;
  // Expiry has no event of its own until something else is stored.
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
            onChange={({ target }) => onPin(target.valueAsNumber < session.version ? target.valueAsNumber : null)}
          />
          <p className="muted audit-heading">{last?.summary}</p>
        </div>
        <p>
          {recipient ? `${recipient} holds the consent of ${session.user}.` : "No consent is live."}{" "}
          {session.partOf && <Link href={`/audit/${session.partOf}`}>It lasts as long as its Launch.</Link>}
        </p>
      </section>
      <Exposure steps={past} />
      <Timeline steps={past} />
    </>
  );
}
