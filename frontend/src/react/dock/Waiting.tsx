import { useEffect, useState } from "react";
import type { Conversation } from "../../core";
import type { Words } from "../../core/words/words";
import { useSelection } from "../useStore";
import { useWords } from "../useWords";
import { Button } from "./Button";
import { WorkingOn } from "./PartialReply";

/** From here on the dock says how long it has been. */
const LONG_SECONDS = 10;

function noAnswerFor(t: Words, seconds: number): string {
  if (seconds < 60) return t("No answer for {seconds} s", { seconds });
  return t("No answer for {minutes} min {seconds} s", { minutes: Math.floor(seconds / 60), seconds: seconds % 60 });
}

interface Props {
  conversation: Conversation;
  working: boolean;
  onStop(): void;
}

/** Shown while the agent is awaited, until its reply has text. */
export function Waiting({ conversation, working, onStop }: Props) {
  const t = useWords();
  const sinceMs = useSelection(conversation.localState, ({ waiting }) => waiting?.sinceMs);
  const [nowMs, setNowMs] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNowMs(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.floor((nowMs - (sinceMs ?? nowMs)) / 1000);
  const isLong = seconds >= LONG_SECONDS;
  return (
    <div className="codraft-actions">
      <div className="codraft-waiting" role="status">
        <span className="codraft-unseen">
          {isLong ? t("Still waiting for the assistant") : t("Waiting for the assistant")}
        </span>
        <i />
        <i />
        <i />
      </div>
      {/* Outside the status, so that a screen reader does not count the seconds aloud. */}
      <p className="codraft-aside">
        {working ? <WorkingOn conversation={conversation} /> : isLong && noAnswerFor(t, seconds)}
      </p>
      {isLong && (
        <Button fleeting help={t("Stops the assistant. After a Launch you can retry your message.")} onPress={onStop}>
          {t("Stop waiting")}
        </Button>
      )}
    </div>
  );
}
