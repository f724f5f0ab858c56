// The body of the dock. What is being shared, and any failure, sits under the scrolling transcript, always in view.

import { useState } from "react";
import type { Assistant, Conversation, SessionView } from "../../core";
import type { SocketFault } from "../../core/client/socketFault";
import { isAttached } from "../../core/files/composerFiles";
import { unansweredIn } from "../../core/session/unanswered";
import { phrase, type Words } from "../../core/words/words";
import { useSelection, useStore } from "../useStore";
import { useWords } from "../useWords";
import { AllSuggestions } from "./AllSuggestions";
import { Button } from "./Button";
import { Composer } from "./Composer";
import { Consent, useWithheld, WithheldNotices } from "./Consent";
import { EarlierChanges } from "./EarlierChanges";
import { AttachButton } from "./files/AttachButton";
import { FileCards } from "./files/FileCards";
import { ModelNotices } from "./ModelNotices";
import { NewFields } from "./NewFields";
import { Notice, ProblemNotice } from "./notices";
import { Scroller } from "./Scroller";
import { Toolbar } from "./Toolbar";
import { Transcript } from "./Transcript";
import { type Status, useStatus } from "./useStatus";
import { WithheldInMessage } from "./WithheldInMessage";

const OVER: Partial<Record<SessionView["phase"], string>> = {
  ended: phrase("This conversation has ended."),
  expired: phrase("This conversation has expired."),
  restart_required: phrase("This conversation was begun on an older version, and cannot go on."),
};

const SOCKET_FAULTS: Record<SocketFault, string> = {
  proxy: phrase(
    "A proxy in front of Codraft does not pass WebSockets, which AI help needs. Tell whoever runs this site.",
  ),
  policy: phrase(
    "This page’s Content-Security-Policy forbids the WebSocket that AI help needs. Tell whoever runs this site.",
  ),
  unknown: phrase(
    "AI help needs a WebSocket, and none opens, though the server answers. Try another network, or tell whoever runs this site.",
  ),
};

interface Props {
  conversation: Conversation;
  status: Status;
}

function StatusNotices({ conversation, status }: Props) {
  const t = useWords();
  const { session, sharing, launching, offline, signedOut } = status;
  const socketFault = useStore(conversation.client.socketFault);
  const isTurnedAway = useSelection(conversation.client.socketRefusal, Boolean);
  const hasProblem = useSelection(conversation.problem, Boolean);
  const idle = !sharing && !launching && !status.launchUnconfirmed && !status.over && !hasProblem;
  const failure = idle && session.phase === "stopped" && session.failure;
  const lastMessage = session.messages.findLast(({ role }) => role === "user");
  // The consent list may have pushed the message, and its Retry, out of view.
  const isUnanswered = idle && lastMessage && unansweredIn(session, []).has(lastMessage.messageId);
  return (
    <>
      {socketFault && <Notice tone="error">{t(SOCKET_FAULTS[socketFault])}</Notice>}
      {signedOut && <Notice tone="error">{t("This site could not sign you in to AI help.")}</Notice>}
      {offline && !socketFault && !isTurnedAway && !signedOut && (
        <Notice tone="warning">{t("The connection was lost. Reconnecting…")}</Notice>
      )}
      {status.paused && !status.over && <Notice>{t(status.paused)}</Notice>}
      {status.disconnected && <Notice>{t("The assistant is disconnected. Press “Allow again” to go on.")}</Notice>}
      {failure && <Notice tone="error">{t.relayed(failure.message)}</Notice>}
      {idle && !failure && session.phase === "stopped" && (
        <Notice>{t("The assistant is stopped. Launch to go on.")}</Notice>
      )}
      {isUnanswered && (
        <p className="codraft-aside">{t("Your last message has no answer. Launch, then press Retry.")}</p>
      )}
      {idle && !failure && status.unavailable && <Notice tone="warning">{t.relayed(status.unavailable)}</Notice>}
      {status.launchUnconfirmed && (
        <Notice tone="error">
          {t("Codraft did not confirm the Launch. A retry shares the fields as they were then.")}
        </Notice>
      )}
      <ProblemNotice problem={conversation.problem} />
    </>
  );
}

/** Launch and Send are one element, so that focus stays put when one becomes the other. */
function Actions({ conversation, status, consenting }: Props & { consenting: boolean }) {
  const t = useWords();
  const { launcher, outbox } = conversation;
  const { cannotLaunch, cannotSend, launching, launchUnconfirmed } = status;
  const blank = useSelection(conversation.localState, ({ unsent }) => unsent.trim() === "");
  const hasFiles = useSelection(conversation.files.cards, (cards) => cards.some(isAttached));
  const scopes = status.lookups.flatMap(({ scope, ticked }) => (ticked ? scope : []));
  const launch = () => void launcher.launch(status.session.execution, scopes.length > 0 ? scopes : undefined);
  const send = { words: t("Send"), disabled: cannotSend || (blank && !hasFiles), onPress: () => outbox.send() };
  let main = send;
  if (consenting) main = { words: t("Launch"), disabled: cannotLaunch, onPress: launch };
  if (launchUnconfirmed)
    main = { words: t("Retry Launch"), disabled: cannotLaunch, onPress: () => void launcher.retry() };
  if (launching) main = { ...main, words: t("Launching…"), disabled: true };
  const help =
    main === send
      ? t("Sends your message, with the shared fields as they stand now.")
      : t("Shares the ticked fields with the model above, and starts it. Your message is not sent.");
  return (
    <>
      {launchUnconfirmed && (
        <Button fleeting disabled={cannotLaunch} onPress={launch}>
          {t("Launch with current fields")}
        </Button>
      )}
      <Button kind="primary" help={help} disabled={main.disabled} onPress={main.onPress}>
        {main.words}
      </Button>
    </>
  );
}

function placeholderOf(t: Words, { sharing, over }: Status): string {
  if (sharing) return t("Describe it, or paste your notes");
  return over ? t("Kept for a new conversation") : t("Write now, and send after Launch");
}

function sharingWords(t: Words, status: Status, consenting: boolean, count: number): string {
  const { disconnected, recipient, signedOut } = status;
  if (signedOut && !consenting) return t("Nothing leaves this page until you are signed in");
  if (disconnected && !consenting) return t("Sharing nothing with {recipient}", { recipient });
  const values = { count, recipient };
  if (consenting)
    return t("Launch shares {count} field with {recipient}|Launch shares {count} fields with {recipient}", values);
  return t("Sharing {count} field with {recipient}|Sharing {count} fields with {recipient}", values);
}

export function Chat({ assistant, conversation }: { assistant: Assistant; conversation: Conversation }) {
  const t = useWords();
  const status = useStatus(assistant, conversation);
  const { session, sharing, over } = status;
  // Sharing more with a running agent takes a fresh Launch, which is another generation and so ends the review.
  const [reviewedGeneration, setReviewedGeneration] = useState<number | null>(null);
  const reviewing = sharing !== null && reviewedGeneration === session.generation;
  const consenting = !over && (!sharing || reviewing);
  const ticked = sharing && !reviewing ? sharing : status.ticked;
  const withheld = useWithheld(conversation, ticked);
  const sending = useSelection(conversation.localState, ({ outbox }) => outbox.length > 0);
  const turn = session.messages.findLast(({ role }) => role === "user")?.messageId;
  const send = () => {
    if (!status.cannotSend) conversation.outbox.send();
  };
  const common = { conversation, status };
  return (
    <>
      {!over && <Toolbar assistant={assistant} {...common} />}
      {!over && <ModelNotices {...common} />}
      <Scroller
        key={String(reviewing)}
        follows={!consenting || session.messages.length > 0}
        toEnd={consenting || sending}
        turn={turn}
      >
        <EarlierChanges assistant={assistant} />
        <Transcript {...common} onStop={() => assistant.stop()} />
        {consenting && <Consent {...common} />}
      </Scroller>
      <FileCards {...common} />
      <div className="codraft-foot">
        <div className="codraft-notices">
          <StatusNotices {...common} />
          {!over && <WithheldNotices withheld={withheld} />}
          {!consenting && !over && <NewFields {...common} onReview={() => setReviewedGeneration(session.generation)} />}
          {!consenting && !over && <WithheldInMessage conversation={conversation} />}
        </div>
        <AllSuggestions conversation={conversation} locked={status.locked} />
        {over ? (
          <Notice>
            <p>{session.endedByOperator ? t("An operator ended this conversation.") : t(OVER[session.phase] ?? "")}</p>
            <Button fleeting disabled={status.locked} onPress={() => assistant.renew()}>
              {t("New conversation")}
            </Button>
          </Notice>
        ) : (
          <div className="codraft-actions">
            <p className="codraft-aside" data-codraft-help={t("What leaves this page, and who receives it.")}>
              {sharingWords(t, status, consenting, ticked.length - withheld.length)}
            </p>
            {sharing && (
              <Button
                kind="quiet"
                help={t("Shows the shared fields. Unticking one holds at once. Sharing more takes a new Launch.")}
                onPress={() => setReviewedGeneration(reviewing ? null : session.generation)}
              >
                {reviewing ? t("Back") : t("Review")}
              </Button>
            )}
          </div>
        )}
        <Composer
          conversation={conversation}
          placeholder={placeholderOf(t, status)}
          onEnter={consenting || over ? undefined : send}
        >
          <AttachButton host={conversation.host} />
          {!over && <Actions {...common} consenting={consenting} />}
        </Composer>
      </div>
    </>
  );
}
