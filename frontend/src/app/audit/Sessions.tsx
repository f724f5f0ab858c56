// The newest sessions of every user, narrowed by the same filters as on the command line.

import { ClockCounterClockwiseIcon } from "@phosphor-icons/react";
import type { SubmitEvent } from "react";
import { Link } from "wouter";
import type { AuditSession, AuditSessions } from "../../core";
import { formatMoment } from "../ui/dates";
import { ItemList } from "../ui/ItemList";
import { Notice } from "../ui/Notice";
import { counted, PhaseTag, titleOf } from "./sessionLabels";
import { AUDIT, useAudit } from "./useAudit";

export type Filters = Record<string, string>;

const FILTERS = [
  ["user", "User", ""],
  ["form", "Form", ""],
  ["field", "Field released", ""],
  ["provider", "Provider or model", ""],
  ["since", "Since", "7d, or 2027-01-15"],
  ["until", "Until", ""],
] as const;

export function Sessions({ filters, onFilter }: { filters: Filters; onFilter: (filters: Filters) => void }) {
  const query = new URLSearchParams(filters).toString();
  const { data, refusal } = useAudit<AuditSessions>(`${AUDIT}?${query}`, null, ({ read }) => read < 1);
  const mistyped = refusal?.code === "invalid_request";
  const sessions = data?.read === 1 ? data.sessions : undefined;

  function apply(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    const typed = [...new FormData(event.currentTarget)].map(([name, text]) => [name, String(text).trim()]);
    onFilter(Object.fromEntries(typed.filter(([, text]) => text)));
  }

  return (
    <>
      <form className="card stack" aria-label="Filters" onSubmit={apply}>
        <div className="audit-filters">
          {FILTERS.map(([name, label, example]) => (
            <label key={name}>
              {label}
              <input className="control" name={name} defaultValue={filters[name]} placeholder={example} />
            </label>
          ))}
        </div>
        {mistyped && <Notice tone="danger">{refusal.error}</Notice>}
        <div className="actions">
          <button type="submit" className="button">
            Filter
          </button>
        </div>
      </form>
      {data?.damaged && (
        <Notice tone="danger">
          The log is damaged, so this list may be incomplete. Run <code>codraft audit verify</code>.
        </Notice>
      )}
      {data?.newer && (
        <Notice tone="warning">
          A newer Codraft wrote part of the log, so this list may be incomplete. Upgrade to read it all.
        </Notice>
      )}
      <section className="card stack" aria-label="Sessions" hidden={mistyped}>
        <ItemList
          heading="Sessions"
          items={sessions?.map((session) => ({ ...session, id: session.session, at: session.beganAt }))}
          refusal={mistyped ? undefined : refusal}
          empty={{
            Icon: ClockCounterClockwiseIcon,
            text: query ? "No session matches. Check the spelling of each filter." : "Nobody has opened AI help yet.",
          }}
        >
          {(session) => <Summary session={session} />}
        </ItemList>
        {data && data.read < 1 && <progress aria-label="Reading the log" value={data.read} />}
        {data?.more && (
          <p className="muted">
            These are the newest. Narrow the filters, or list them all with <code>codraft audit sessions</code>.
          </p>
        )}
      </section>
    </>
  );
}

function Summary({ session }: { session: AuditSession }) {
  return (
    <>
      <div className="audit-line">
        <Link href={`/audit/${session.session}`}>{titleOf(session)}</Link>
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
    </>
  );
}
