// An operator erases one session. The replay follows the log, so it drops the content by itself.

import type { AuditSession } from "../../core";
import { useErasing } from "./useErasing";

export function EraseSession({ session, unfinished }: { session: AuditSession; unfinished: boolean }) {
  const { askFirst, busy, shown } = useErasing();
  const mayErase = session.phase === "erased" ? unfinished : session.phase !== "retired";
  const erase = () => askFirst({ session: session.session }, `“${session.user}”`);
  return (
    <>
      {mayErase && (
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
