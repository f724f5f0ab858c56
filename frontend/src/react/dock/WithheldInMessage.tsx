import { useId } from "react";
import type { Conversation } from "../../core";
import type { Finding } from "../../core/form/findWithheld";
import { useStore } from "../useStore";
import { Button } from "./Button";

function sentenceFor({ label, shape }: Finding): string {
  return shape
    ? `Your message holds what looks like ${shape}, and ${label} is not shared.`
    : `Your message holds what is in ${label}, which is not shared.`;
}

/** Asks before a message takes a withheld field out of the page. */
export function WithheldInMessage({ conversation: { outbox } }: { conversation: Conversation }) {
  const question = useId();
  const findings = useStore(outbox.findings);
  if (findings.length === 0) return null;
  // One sentence for each place in the text, however many fields it could be.
  const firstAtEachPlace = findings.filter(({ start }, index) => start !== findings[index - 1]?.start);
  const sentences = new Set(firstAtEachPlace.map(sentenceFor));
  return (
    <div className="codraft-notice codraft-question" data-tone="warning" role="alert">
      <p id={question}>{[...sentences].join(" ")} It has not been sent.</p>
      <div className="codraft-actions">
        <Button fleeting aria-describedby={question} onPress={() => outbox.removeFindings()}>
          Remove it
        </Button>
        <Button fleeting aria-describedby={question} onPress={() => outbox.send(findings)}>
          Send it
        </Button>
      </div>
    </div>
  );
}
