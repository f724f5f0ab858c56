import { useId } from "react";
import type { Conversation } from "../../core";
import type { FindingInTurn } from "../../core/files/withheldInFiles";
import { phrase, type Words } from "../../core/words/words";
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

const FILE_LOOKS_LIKE: Record<string, string> = {
  "an IBAN": phrase("{file} holds what looks like an IBAN, and {label} is not shared."),
  "a card number": phrase("{file} holds what looks like a card number, and {label} is not shared."),
  "an id number": phrase("{file} holds what looks like an id number, and {label} is not shared."),
};
const FILE_HOLDS_VALUE = phrase("{file} holds what is in {label}, which is not shared.");

function sentenceFor(t: Words, { shape = "", label, file, lines }: FindingInTurn): string {
  if (!file) return t(LOOKS_LIKE[shape] ?? HOLDS_VALUE, { label });
  const place = lines ? t("The file “{name}”", { name: file.name }) : t("The file name “{name}”", { name: file.name });
  return t(FILE_LOOKS_LIKE[shape] ?? FILE_HOLDS_VALUE, { file: place, label });
}

function isAtSamePlace(one: FindingInTurn, other: FindingInTurn | undefined): boolean {
  return one.start === other?.start && one.file === other.file && !one.lines === !other.lines;
}

/** Asks before a message or its file takes a withheld field out of the page. */
export function WithheldInMessage({ conversation: { outbox } }: { conversation: Conversation }) {
  const t = useWords();
  const question = useId();
  const findings = useStore(outbox.findings);
  if (findings.length === 0) return null;
  // One sentence for each place in a text, however many fields it could be.
  const firstAtEachPlace = findings.filter((finding, index) => !isAtSamePlace(finding, findings[index - 1]));
  const sentences = new Set(firstAtEachPlace.map((finding) => sentenceFor(t, finding)));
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
