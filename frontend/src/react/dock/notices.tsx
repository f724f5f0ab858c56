import type { ReactNode } from "react";
import type { Assistant, Assistants, Store } from "../../core";
import type { Cleanup } from "../../core/session/cleanup";
import type { Problem } from "../../core/session/conversationState";
import { useStore } from "../useStore";
import { Button } from "./Button";

export function Notice({ tone, children }: { tone?: "warning" | "error"; children: ReactNode }) {
  return (
    <div className="codraft-notice" data-tone={tone} role={tone === "error" ? "alert" : "status"}>
      {children}
    </div>
  );
}

function Failed({ text, retry }: Problem) {
  return (
    <Notice tone="error">
      <p>{text}</p>
      {retry && (
        <Button fleeting onPress={retry}>
          Try again
        </Button>
      )}
    </Notice>
  );
}

export function ProblemNotice({ problem }: { problem: Store<Problem | null> }) {
  const current = useStore(problem);
  return current && <Failed {...current} />;
}

function CleanupNotice({ cleanup }: { cleanup: Cleanup }) {
  const failed = useStore(cleanup.outstanding).find(({ error }) => error);
  if (!failed) return null;
  const what = failed.action === "stop" ? "The assistant has not been stopped" : "A conversation has not been ended";
  return <Failed text={`${what} yet. ${failed.error}`} retry={() => cleanup.retry()} />;
}

/** A Stop or End that has not got through. It shows outside the dock, which may well be closed. */
export function CleanupNotices({ assistants }: { assistants: Assistants }) {
  return useStore(assistants.cleanups).map((cleanup) => <CleanupNotice key={cleanup.prefix} cleanup={cleanup} />);
}

function Announcement({ assistant }: { assistant: Assistant }) {
  return <p aria-live="polite">{useStore(assistant.marks.announcement)}</p>;
}

/** Tells a screen reader of changes to fields, whether or not the dock is open. */
export function Announcements({ assistants }: { assistants: Assistants }) {
  const attached = useStore(assistants.attached);
  const oneForEachDraft = [...new Map(attached.map((assistant) => [assistant.marks, assistant])).values()];
  return (
    <div className="codraft-unseen">
      {oneForEachDraft.map((assistant) => (
        <Announcement key={assistant.key} assistant={assistant} />
      ))}
    </div>
  );
}
