// The words that the lists and the replay share.

import type { AuditSession } from "../../core";
import { formatMoment } from "../ui/dates";

const EXACT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

export function titleOf({ user, address, form, kind }: AuditSession): string {
  const who = address ? `${address}, ${user},` : user;
  return `${who ?? "A retired session"} on ${form}${kind === "bridge" ? ", over the bridge" : ""}`;
}

/** Such as "Revoked by owner on Fri, 15 Jan 2027, 09:30." It is empty for a session that nothing has closed. */
export function closingOf({ phase, closedAt, closedBy }: AuditSession): string {
  if (!closedAt) return "";
  const closed = phase.charAt(0).toUpperCase() + phase.slice(1);
  return `${closed}${closedBy ? ` by ${closedBy}` : ""} on ${formatMoment(closedAt)}.`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function PhaseTag({ phase }: Pick<AuditSession, "phase">) {
  const live = phase === "active" || phase === "attached";
  return <span className={live ? "tag accent" : "tag"}>{phase.replace("_", " ")}</span>;
}

export function ExactTime({ at }: { at: string }) {
  return <time dateTime={at}>{EXACT.format(new Date(at))}</time>;
}

export function FieldNames({ fields, mayCarry = [] }: { fields: readonly string[]; mayCarry?: readonly string[] }) {
  if (fields.length + mayCarry.length === 0) return null;
  return (
    <p className="muted">
      {fields.length > 0 && <code>{fields.join(", ")} </code>}
      {mayCarry.length > 0 && (
        <>
          may carry <code>{mayCarry.join(", ")}</code>
        </>
      )}
    </p>
  );
}
