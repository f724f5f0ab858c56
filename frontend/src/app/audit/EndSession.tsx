// An operator's End. The replay follows the log, so the page shows the result as it does any other event.

import { useState } from "react";
import type { AuditSession } from "../../core";
import { useClient } from "../../react";
import { Confirm } from "../ui/Confirm";
import { Notice } from "../ui/Notice";

const OPEN_PHASES: AuditSession["phase"][] = ["prepared", "active", "stopped"];
const UNCONFIRMED = "Codraft did not confirm that the session has ended. It is safe to try again.";

export function EndSession({ session }: { session: AuditSession }) {
  const client = useClient();
  const [isAsking, setIsAsking] = useState(false);
  const [error, setError] = useState("");
  if (session.kind !== "session" || !OPEN_PHASES.includes(session.phase)) return null;

  async function end() {
    const result = await client.request("POST", `/api/audit/sessions/${session.session}/end`);
    if (result.ok) setError("");
    else setError(result.code === "unavailable" ? UNCONFIRMED : `The session was not ended. ${result.error}`);
  }

  const question = {
    title: "End this session?",
    detail: `Any agent in it stops, and ${session.user} is told that an operator ended it. The form and the transcript stay. It cannot be reopened.`,
    yes: "End it",
    onYes: end,
  };
  return (
    <>
      {error && <Notice tone="danger">{error}</Notice>}
      <div className="actions">
        <button type="button" className="button small" onClick={() => setIsAsking(true)}>
          End session
        </button>
      </div>
      {isAsking && <Confirm question={question} onClose={() => setIsAsking(false)} />}
    </>
  );
}
