import type { ReactNode } from "react";
import type { Assistant, Assistants, Client, Store } from "../../core";
import { deliveriesOf } from "../../core/delivery/queue";
import type { Problem } from "../../core/session/conversationState";
import { useStore } from "../useStore";
import { useWords } from "../useWords";
import { Button } from "./Button";

export function Notice({ tone, children }: { tone?: "warning" | "error"; children: ReactNode }) {
  return (
    <div className="codraft-notice" data-tone={tone} role={tone === "error" ? "alert" : "status"}>
      {children}
    </div>
  );
}

export function Failed({ text, code, retry }: Problem) {
  const t = useWords();
  return (
    <Notice tone="error">
      <p>{t.relayed(text, code)}</p>
      {retry && (
        <Button fleeting onPress={retry}>
          {t("Try again")}
        </Button>
      )}
    </Notice>
  );
}

export function ProblemNotice({ problem }: { problem: Store<Problem | null> }) {
  const current = useStore(problem);
  return current && <Failed {...current} />;
}

/** Whatever the delivery queue has failed to send. Deliveries that fail alike share one notice. */
export function DeliveryNotices({ client }: { client: Client }) {
  const queue = deliveriesOf(client);
  const failed = useStore(queue.pending).filter(({ error }) => error);
  const texts = new Set(failed.map(({ delivery, error }) => `${delivery.failureText} ${error}`));
  return [...texts].map((text) => <Failed key={text} text={text} retry={queue.retry} />);
}

function Announcement({ assistant }: { assistant: Assistant }) {
  const t = useWords();
  const sentences = useStore(assistant.marks.announcement).map(([english, labels]) =>
    t(english, { fields: t.list(labels) }),
  );
  return <p aria-live="polite">{sentences.join(" ")}</p>;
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
