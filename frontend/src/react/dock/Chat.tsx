// The body of the dock. What is being shared, and any failure, sits under the scrolling transcript, always in view.

import { useState } from "react";
import type { Assistant, Conversation, SessionView } from "../../core";
import { unansweredIn } from "../../core/session/unanswered";
import { useSelection, useStore } from "../useStore";
import { AllSuggestions } from "./AllSuggestions";
import { Button } from "./Button";
import { Composer } from "./Composer";
import { Consent, useWithheld, WithheldNotices } from "./Consent";
import { EarlierChanges } from "./EarlierChanges";
import { ModelNotices } from "./ModelNotices";
import { NewFields } from "./NewFields";
import { Notice, ProblemNotice } from "./notices";
import { Scroller } from "./Scroller";
import { Toolbar } from "./Toolbar";
import { Transcript } from "./Transcript";
import { type Status, useStatus } from "./useStatus";
import { WithheldInMessage } from "./WithheldInMessage";

const OVER: Partial<Record<SessionView["phase"], string>> = {
  ended: "This conversation has ended.",
  expired: "This conversation has expired.",
  restart_required: "This conversation was begun on an older version, and cannot go on.",
};

const SOCKET_BLOCKED =
  "AI help needs a WebSocket, and none opens, though the server answers. A proxy or a firewall may be blocking it. " +
  "Tell whoever runs this site.";

interface Props {
  conversation: Conversation;
  status: Status;
}

function StatusNotices({ conversation, status }: Props) {
  const { session, sharing, launching } = status;
  const offline = useStore(conversation.client.connection) === "lost";
  const socketBlocked = useStore(conversation.client.socketBlocked);
  const hasProblem = useSelection(conversation.problem, Boolean);
  const idle = !sharing && !launching && !status.launchUnconfirmed && !status.over && !hasProblem;
  const failure = idle && session.phase === "stopped" && session.failure;
  const lastMessage = session.messages.findLast(({ role }) => role === "user");
  // The consent list may have pushed the message, and its Retry, out of view.
  const isUnanswered = idle && lastMessage && unansweredIn(session, []).has(lastMessage.messageId);
  return (
    <>
      {socketBlocked && <Notice tone="error">{SOCKET_BLOCKED}</Notice>}
      {offline && !socketBlocked && <Notice tone="warning">The connection was lost. Reconnecting…</Notice>}
      {status.paused && !status.over && <Notice>{status.paused}</Notice>}
      {status.disconnected && <Notice>The assistant is disconnected. Press “Allow again” to go on.</Notice>}
      {failure && <Notice tone="error">{failure.message}</Notice>}
      {idle && !failure && session.phase === "stopped" && <Notice>The assistant is stopped. Launch to go on.</Notice>}
      {isUnanswered && <p className="codraft-aside">Your last message has no answer. Launch, then press Retry.</p>}
      {idle && !failure && status.unavailable && <Notice tone="warning">{status.unavailable}</Notice>}
      {status.launchUnconfirmed && (
        <Notice tone="error">Codraft did not confirm the Launch. A retry shares the fields as they were then.</Notice>
      )}
      <ProblemNotice problem={conversation.problem} />
    </>
  );
}

/** Launch and Send are one element, so that focus stays put when one becomes the other. */
function Actions({ conversation, status, consenting }: Props & { consenting: boolean }) {
  const { launcher, outbox } = conversation;
  const { cannotLaunch, cannotSend, launching, launchUnconfirmed } = status;
  const blank = useSelection(conversation.localState, ({ unsent }) => unsent.trim() === "");
  const scopes = status.lookups.flatMap(({ scope, ticked }) => (ticked ? scope : []));
  const launch = () => void launcher.launch(status.session.execution, scopes.length > 0 ? scopes : undefined);
  let main = { words: "Send", disabled: cannotSend || blank, onPress: () => outbox.send() };
  if (consenting) main = { words: "Launch", disabled: cannotLaunch, onPress: launch };
  if (launchUnconfirmed) main = { words: "Retry Launch", disabled: cannotLaunch, onPress: () => void launcher.retry() };
  if (launching) main = { ...main, words: "Launching…", disabled: true };
  const help =
    main.words === "Send"
      ? "Sends your message, with the shared fields as they stand now."
      : "Shares the ticked fields with the model above, and starts it. Your message is not sent.";
  return (
    <>
      {launchUnconfirmed && (
        <Button fleeting disabled={cannotLaunch} onPress={launch}>
          Launch with current fields
        </Button>
      )}
      <Button kind="primary" help={help} disabled={main.disabled} onPress={main.onPress}>
        {main.words}
      </Button>
    </>
  );
}

function placeholderOf({ sharing, over }: Status): string {
  if (sharing) return "Describe it, or paste your notes";
  return over ? "Kept for a new conversation" : "Write now, and send after Launch";
}

function sharingWords({ disconnected }: Status, consenting: boolean, count: number): string {
  if (disconnected && !consenting) return "Sharing nothing";
  return `${consenting ? "Launch shares" : "Sharing"} ${count} ${count === 1 ? "field" : "fields"}`;
}

export function Chat({ assistant, conversation }: { assistant: Assistant; conversation: Conversation }) {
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
            <p>{OVER[session.phase]}</p>
            <Button fleeting disabled={status.locked} onPress={() => assistant.renew()}>
              New conversation
            </Button>
          </Notice>
        ) : (
          <div className="codraft-actions">
            <p className="codraft-aside" data-codraft-help="What leaves this page, and who receives it.">
              {sharingWords(status, consenting, ticked.length - withheld.length)} with {status.recipient}
            </p>
            {sharing && (
              <Button
                kind="quiet"
                help="Shows the shared fields. Unticking one holds at once. Sharing more takes a new Launch."
                onPress={() => setReviewedGeneration(reviewing ? null : session.generation)}
              >
                {reviewing ? "Back" : "Review"}
              </Button>
            )}
          </div>
        )}
        <Composer
          conversation={conversation}
          placeholder={placeholderOf(status)}
          onEnter={consenting || over ? undefined : send}
        >
          {!over && <Actions {...common} consenting={consenting} />}
        </Composer>
      </div>
    </>
  );
}
