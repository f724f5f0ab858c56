import type { Conversation } from "../../core";
import type { Unanswered } from "../../core/session/unanswered";
import { Button } from "./Button";
import type { Status } from "./useStatus";

interface Props {
  conversation: Conversation;
  status: Status;
  text: string;
  state: Unanswered | undefined;
}

function words(state: Unanswered, { sharing, over }: Status): string {
  if (state === "sent_again") return "Unanswered, and sent again.";
  return sharing || over ? "Unanswered." : "Unanswered. Launch, then retry.";
}

/** Goes under a message of the person's. Retry starts no model: only Launch is a consent. */
export function NoAnswer({ conversation: { outbox }, status, text, state }: Props) {
  if (!state) return null;
  return (
    <div className="codraft-actions codraft-unanswered">
      <p className="codraft-aside">{words(state, status)}</p>
      {state === "unanswered" && !status.over && (
        <Button
          fleeting
          help="Sends this message again, with the shared fields as they stand now."
          disabled={!status.sharing || status.cannotSend}
          onPress={() => outbox.retry(text)}
        >
          Retry
        </Button>
      )}
      {state === "unanswered" && status.over && (
        <Button onPress={() => outbox.putInComposer(text)}>Keep for a new conversation</Button>
      )}
    </div>
  );
}
