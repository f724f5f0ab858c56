import { useId } from "react";
import type { Conversation } from "../../core";
import { phrase } from "../../core/words/words";
import { useStore } from "../useStore";
import { useWords } from "../useWords";
import { Button } from "./Button";

/** By the `noun` of a number's shape. */
const LOOKS_LIKE: Record<string, string> = {
  "an IBAN": phrase("Your message holds what looks like an IBAN, and {label} is not shared."),
  "a card number": phrase("Your message holds what looks like a card number, and {label} is not shared."),
  "an id number": phrase("Your message holds what looks like an id number, and {label} is not shared."),
};
const HOLDS_VALUE = phrase("Your message holds what is in {label}, which is not shared.");

/** Asks before a message takes a withheld field out of the page. */
export function WithheldInMessage({ conversation: { outbox } }: { conversation: Conversation }) {
  const t = useWords();
  const question = useId();
  const findings = useStore(outbox.findings);
  if (findings.length === 0) return null;
  // One sentence for each place in the text, however many fields it could be.
  const firstAtEachPlace = findings.filter(({ start }, index) => start !== findings[index - 1]?.start);
  const sentences = new Set(
    firstAtEachPlace.map(({ shape = "", label }) => t(LOOKS_LIKE[shape] ?? HOLDS_VALUE, { label })),
  );
  return (
    <div className="codraft-notice codraft-question" data-tone="warning" role="alert">
      <p id={question}>
        {[...sentences].join(" ")} {t("It has not been sent.")}
      </p>
      <div className="codraft-actions">
        <Button fleeting aria-describedby={question} onPress={() => outbox.removeFindings()}>
          {t("Remove it")}
        </Button>
        <Button fleeting aria-describedby={question} onPress={() => outbox.send(findings)}>
          {t("Send it")}
        </Button>
      </div>
    </div>
  );
}
