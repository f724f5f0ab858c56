// An operator erases one session. The replay follows the log, so it drops the content by itself.

import type { AuditSession } from "../../core";
import { useErasing } from "./useErasing";

export function EraseSession({ session }: { session: AuditSession }) {
  const { askFirst, busy, hasFailed, shown } = useErasing();
  // An erasure that failed halfway has closed the session, and must be asked for again.
  const hasContent = session.phase !== "retired" && (session.phase !== "erased" || hasFailed);
  const erase = () => askFirst({ session: session.session }, `“${session.user}”`);
  return (
    <>
      {hasContent && (
        <div className="actions">
          <button type="button" className="button small danger" aria-busy={busy} onClick={erase}>
            Erase session
          </button>
        </div>
      )}
      {shown}
    </>
  );
}
