import { useEffect, useState } from "react";
import type { Conversation } from "../../core";
import { useSelection } from "../useStore";
import { Button } from "./Button";

/** From here on the dock says how long it has been. */
const LONG_SECONDS = 10;

function inWords(seconds: number): string {
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** Shown while the agent is awaited. */
export function Waiting({ conversation, onStop }: { conversation: Conversation; onStop(): void }) {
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
        <span className="codraft-unseen">{isLong ? "Still waiting" : "Waiting"} for the assistant</span>
        <i />
        <i />
        <i />
      </div>
      {/* Outside the status, so that a screen reader does not count the seconds aloud. */}
      <p className="codraft-aside">{isLong && `No answer for ${inWords(seconds)}`}</p>
      {isLong && (
        <Button fleeting help="Stops the assistant. After a Launch you can retry your message." onPress={onStop}>
          Stop waiting
        </Button>
      )}
    </div>
  );
}
