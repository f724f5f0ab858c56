import type { Conversation, MessageView } from "../../core";
import type { Unanswered } from "../../core/session/unanswered";
import type { Words } from "../../core/words/words";
import { useWords } from "../useWords";
import { Button } from "./Button";
import type { Status } from "./useStatus";

interface Props {
  conversation: Conversation;
  status: Status;
  message: MessageView;
  state: Unanswered | undefined;
}

function words(t: Words, state: Unanswered, { sharing, over }: Status): string {
  if (state === "sent_again") return t("Unanswered, and sent again.");
  return sharing || over ? t("Unanswered.") : t("Unanswered. Launch, then retry.");
}

/** Goes under a message of the person's. Retry starts no model: only Launch is a consent. */
export function NoAnswer({ conversation: { outbox }, status, message: { text, files }, state }: Props) {
  const t = useWords();
  if (!state) return null;
  return (
    <div className="codraft-actions codraft-unanswered">
      <p className="codraft-aside">{words(t, state, status)}</p>
      {state === "unanswered" && !status.over && (
        <Button
          fleeting
          help={t("Sends this message again, with the shared fields as they stand now.")}
          disabled={!status.sharing || status.cannotSend}
          onPress={() => outbox.retry(text, files)}
        >
          {t("Retry")}
        </Button>
      )}
      {state === "unanswered" && status.over && (
        <Button onPress={() => outbox.putInComposer(text, files)}>{t("Keep for a new conversation")}</Button>
      )}
    </div>
  );
}
