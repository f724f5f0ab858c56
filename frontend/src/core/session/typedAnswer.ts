// A typed yes or no to "Shall I submit?". The server takes only an answer that names its question, as a button's does.
// The page alone knows which question the person had before them, so it is the page that makes such an answer of it.

import type { MessageView } from "../generated/wire";

const SUBMIT = "(submit|send)( it| the form)?( as it stands| now)?";
const YES = `y|yes|yeah|yep|yup|sure|ok|okay|go ahead|do it|please do|confirm|${SUBMIT}|ja|oui|sí|si|sim`;
const NO = `n|no|nope|not yet|not now|wait|cancel|(don't|dont|do not)( ${SUBMIT})?( yet)?|nein|non|não|nee`;
const COURTESY = "please|thanks|thank you";

/** Matches a text that holds some of these phrases, and nothing else but courtesies. */
function onlyOf(phrases: string): RegExp {
  return new RegExp(`^(please )?(${phrases})( (${phrases}|${COURTESY})){0,4}$`);
}

const CHOICES = { Yes: onlyOf(YES), No: onlyOf(NO) };

/** The answer that this text gives to the last message, if that asks whether to submit. "Yes, but…" is none. */
export function typedAnswer(
  last: MessageView | undefined,
  text: string,
): { questionId: string; choice: string } | null {
  if (!last?.question?.confirmsSubmit || last.question.status !== "pending") return null;
  const words = text.normalize("NFKC").toLowerCase().replaceAll("’", "'");
  const plain = words.replace(/[\s.,;!。-]+/g, " ").trim();
  const [choice] = Object.entries(CHOICES).find(([, pattern]) => pattern.test(plain)) ?? [];
  return choice ? { questionId: last.messageId, choice } : null;
}
