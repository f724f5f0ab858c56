import { type ReactNode, useMemo } from "react";
import type { Conversation, MessageView } from "../../core";
import { factsByReply } from "../../core/session/replyFacts";
import { arrange, latestInView, type Placed, SPEAKERS, setsIn } from "../../core/session/transcript";
import { contentOf, unansweredIn } from "../../core/session/unanswered";
import { phrase, type Words } from "../../core/words/words";
import { useSelection, useStore } from "../useStore";
import { useWords } from "../useWords";
import { afterPaint } from "./afterPaint";
import { Button } from "./Button";
import { FoldedText } from "./FoldedText";
import { SentFiles } from "./files/SentFiles";
import { FileTextsContext } from "./files/useFileText";
import { NoAnswer } from "./NoAnswer";
import { PartialText, WorkingOn } from "./PartialReply";
import { PatchReceipt } from "./Receipt";
import { ReplyNote } from "./ReplyNote";
import { RichText } from "./RichText";
import type { Status } from "./useStatus";
import { Waiting } from "./Waiting";

interface Props {
  conversation: Conversation;
  status: Status;
}

/** The server takes these two in English, whatever their buttons say. */
const YES_OR_NO: string[] = [phrase("Yes"), phrase("No")];

function shownText(t: Words, { text }: MessageView, before: MessageView | undefined): string {
  return before?.question?.responseType === "boolean" && YES_OR_NO.includes(text) ? t(text) : text;
}

function Bubble({ from, children }: { from: MessageView["role"]; children: ReactNode }) {
  const t = useWords();
  return (
    <div className="codraft-bubble" data-from={from}>
      <span className="codraft-unseen">{t(SPEAKERS[from])} </span>
      {children}
    </div>
  );
}

function Choices({ conversation, status, message }: Props & { message: MessageView }) {
  const t = useWords();
  const { question, messageId } = message;
  if (question?.status !== "pending" || !status.sharing) return null;
  return (
    <fieldset className="codraft-choices" aria-label={t("Your answer")}>
      {(question.responseType === "boolean" ? YES_OR_NO : question.choices).map((choice) => (
        <Button
          key={choice}
          fleeting
          disabled={status.cannotSend}
          onPress={() => conversation.outbox.answer(messageId, choice)}
        >
          {question.responseType === "boolean" ? t(choice) : choice}
        </Button>
      ))}
    </fieldset>
  );
}

export function Transcript({ conversation, status, onStop }: Props & { onStop(): void }) {
  const t = useWords();
  const { session, locked, placeholder, working } = status;
  const entries = useStore(afterPaint(conversation.ledger.entries));
  const { lines, history } = useMemo(
    () =>
      arrange({
        messages: session.messages.concat(placeholder ?? []),
        patches: [...session.patches, ...setsIn(entries)],
      }),
    [session, entries, placeholder],
  );
  const { manifest } = conversation;
  const facts = useMemo(() => factsByReply(session, manifest), [session, manifest]);
  const outbox = useSelection(conversation.localState, (localState) => localState.outbox);
  const unanswered = useMemo(() => {
    const sending = outbox.map(({ message, files }) => contentOf({ text: message.text, files }));
    return unansweredIn(session, sending);
  }, [session, outbox]);
  const { first, pinned } = latestInView(lines);
  const { messages } = session;
  const receipts = (patches: Placed[]) =>
    patches.map((patch) => <PatchReceipt key={patch.patchId} {...{ conversation, patch, messages, locked }} />);
  return (
    <FileTextsContext.Provider value={conversation.fileTexts}>
      {history.length > 0 && (
        <section className="codraft-turn" aria-label={t("Field changes")}>
          <h3>{t("Field changes")}</h3>
          {receipts(history)}
        </section>
      )}
      <div className="codraft-log" role="log" aria-label={t("Conversation")}>
        {lines.map(({ message, patches }, at) => (
          <div
            key={`${message.role}:${message.generation}:${message.messageId}`}
            className="codraft-turn"
            tabIndex={-1}
            data-read-first={message === first?.message || undefined}
            data-pinned={message === pinned?.message || undefined}
          >
            {message === placeholder ? (
              <PartialText conversation={conversation} />
            ) : (
              <Bubble from={message.role}>
                {message.role === "assistant" && <RichText text={message.text} />}
                {message.role === "user" && message.text && (
                  <FoldedText text={shownText(t, message, lines[at - 1]?.message)} />
                )}
                <SentFiles files={message.files} />
              </Bubble>
            )}
            <Choices conversation={conversation} status={status} message={message} />
            <NoAnswer {...{ conversation, status, message }} state={unanswered.get(message.messageId)} />
            {receipts(patches)}
            <ReplyNote facts={facts.get(message)} />
            {message === placeholder && (
              <p className="codraft-aside" aria-hidden>
                <WorkingOn conversation={conversation} />
              </p>
            )}
          </div>
        ))}
      </div>
      {outbox.map(({ message, files }) => (
        <div key={message.messageId} className="codraft-turn" data-sending>
          <Bubble from="user">
            {message.text && <FoldedText text={message.text} />}
            <SentFiles files={files} />
          </Bubble>
        </div>
      ))}
      {(session.awaitingAgent || working) &&
        !placeholder &&
        status.sharing &&
        !status.disconnected &&
        !status.signedOut && <Waiting conversation={conversation} working={working} onStop={onStop} />}
    </FileTextsContext.Provider>
  );
}
