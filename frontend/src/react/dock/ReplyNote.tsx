import type { ReplyFacts } from "../../core/session/replyFacts";
import { phrase } from "../../core/words/words";
import { useWords } from "../useWords";

const SUBMIT = {
  none: phrase("Nothing was submitted."),
  unconfirmed: phrase("The page has confirmed no submit."),
  confirmed: phrase("The form was sent."),
};

/** The dock's own words under a reply. They are outside its bubble, where no agent can write. */
export function ReplyNote({ facts }: { facts: ReplyFacts | undefined }) {
  const t = useWords();
  const sentences = [facts?.changedNothing && t("Nothing was changed."), facts?.submit && t(SUBMIT[facts.submit])];
  const words = sentences.filter(Boolean).join(" ");
  return words ? <p className="codraft-aside">{words}</p> : null;
}
