// The two parts of the dock that a chunk of a reply renders: its text, and what the agent is working on.
// A screen reader is told of neither. It hears the stored message, once.

import { useEffect, useReducer } from "react";
import type { Conversation } from "../../core";
import { fieldAt } from "../../core/form/slots";
import type { Words } from "../../core/words/words";
import { useSelection } from "../useStore";
import { useWords } from "../useWords";
import { RichText } from "./RichText";

interface Props {
  conversation: Conversation;
}

export function PartialText({ conversation }: Props) {
  const text = useSelection(conversation.replyInProgress, (reply) => reply?.frame.text ?? "");
  return (
    <div className="codraft-bubble" data-from="assistant" data-partial aria-hidden>
      <RichText text={text} />
    </div>
  );
}

function duration(t: Words, seconds: number): string {
  if (seconds < 60) return t("{seconds} s", { seconds });
  return t("{minutes} min {seconds} s", { minutes: Math.floor(seconds / 60), seconds: seconds % 60 });
}

/** "Working on Due date, 12 s". Only the page's own label for a field is shown, never the agent's name for it. */
export function WorkingOn({ conversation }: Props) {
  const t = useWords();
  const { replyInProgress, manifest } = conversation;
  const sinceMs = useSelection(replyInProgress, (reply) => reply?.sinceMs);
  const field = useSelection(replyInProgress, (reply) => fieldAt(manifest, reply?.frame.field ?? [])?.label);
  const [, renderAgain] = useReducer((count: number) => count + 1, 0);
  const elapsedMs = Math.max(0, Date.now() - (sinceMs ?? Date.now()));
  useEffect(() => {
    const nextSecond = setTimeout(renderAgain, 1000 - (elapsedMs % 1000));
    return () => clearTimeout(nextSecond);
  });
  const time = duration(t, Math.floor(elapsedMs / 1000));
  return field ? t("Working on {field}, {time}", { field, time }) : t("Working, {time}", { time });
}
