// The panel. It fills whatever box it is given, and needs nothing but its assistant and `styles/index.css`.

import { CheckIcon, CopyIcon, QuestionIcon, SparkleIcon, XIcon } from "@phosphor-icons/react";
import { type ReactNode, useEffect, useId, useState } from "react";
import type { Assistant, Conversation } from "../../core";
import { plainText } from "../../core/session/transcript";
import { phrase } from "../../core/words/words";
import { useSelection, useStore } from "../useStore";
import { useWords } from "../useWords";
import { Button } from "./Button";
import { Chat } from "./Chat";
import { EarlierChanges } from "./EarlierChanges";
import { DropTarget } from "./files/DropTarget";
import { OfferedFiles } from "./files/FileCards";
import { HoverHelp } from "./HoverHelp";
import { DeliveryNotices, ProblemNotice } from "./notices";
import { SocketRefusal } from "./SocketRefusal";
import { useFocusOnSummons } from "./useFocusOnSummons";
import { useKeptFocus } from "./useKeptFocus";

const COPIED_MS = 1500;

function CopyButton({ conversation }: { conversation: Conversation }) {
  const t = useWords();
  const messages = useSelection(conversation.session, (session) => session.messages);
  const [copied, setCopied] = useState(false);
  async function copy() {
    try {
      await navigator.clipboard.writeText(plainText(messages, t));
      setCopied(true);
      setTimeout(() => setCopied(false), COPIED_MS);
    } catch {
      conversation.problem.set({
        text: phrase("The browser did not allow copying. Select the text and copy it instead."),
      });
    }
  }
  return (
    <>
      <Button
        kind="icon"
        aria-label={t("Copy")}
        help={t("Copies the conversation as plain text.")}
        disabled={!messages[0]}
        onPress={copy}
      >
        {copied ? <CheckIcon aria-hidden /> : <CopyIcon aria-hidden />}
      </Button>
      <span className="codraft-unseen" aria-live="polite">
        {copied && t("Copied")}
      </span>
    </>
  );
}

function TurnOn({ assistant }: { assistant: Assistant }) {
  const t = useWords();
  const { client } = assistant.options;
  const [operator, setOperator] = useState(false);
  useEffect(() => void client.me().then((me) => setOperator(me.ok && me.value.operator)), [client]);
  async function turnOn() {
    const result = await client.request("PATCH", "/api/settings", { assistance: true });
    if (!result.ok) assistant.problem.set({ text: result.error, code: result.code });
  }
  return (
    <>
      <h3>{t("Assistance is off")}</h3>
      <p>
        {t("Once it is on, you still choose which fields a model sees, and nothing is shared until you press Launch.")}
      </p>
      {operator ? (
        <Button fleeting kind="primary" onPress={turnOn}>
          {t("Turn on")}
        </Button>
      ) : (
        <p>{t("An operator can turn it on in Settings.")}</p>
      )}
    </>
  );
}

function Unconnected({ assistant }: { assistant: Assistant }) {
  const t = useWords();
  const off = useSelection(assistant.options.client.settings, (settings) => settings?.assistance === false);
  const failed = useSelection(assistant.problem, Boolean);
  return (
    <>
      {(off || failed) && (
        <div className="codraft-scroller codraft-only-changes">
          <div>
            <EarlierChanges assistant={assistant} />
          </div>
        </div>
      )}
      <div className="codraft-blank">
        {off && <TurnOn assistant={assistant} />}
        {!off && !failed && <p role="status">{t("Opening…")}</p>}
        <ProblemNotice problem={assistant.problem} />
        <OfferedFiles host={assistant.options.host} />
      </div>
    </>
  );
}

/** The dock for a host with a layout of its own. Having no other place for them, it shows failed deliveries too. */
export function Dock({ assistant }: { assistant: Assistant }) {
  return <DockPanel assistant={assistant} notices={<DeliveryNotices client={assistant.options.client} />} />;
}

export function DockPanel({ assistant, notices }: { assistant: Assistant; notices?: ReactNode }) {
  const t = useWords();
  const heading = useId();
  const panel = useFocusOnSummons(assistant);
  useKeptFocus(assistant, panel);
  const conversation = useStore(assistant.conversation);
  const [helping, setHelping] = useState(false);
  return (
    <aside ref={panel} className="codraft-dock" lang={t.language} aria-labelledby={heading} tabIndex={-1}>
      <div className="codraft-head">
        <div
          data-codraft-help={t("An assistant for this form. Your typing always wins, and every change can be undone.")}
        >
          <SparkleIcon weight="duotone" aria-hidden />
          <h2 id={heading}>{t("AI help")}</h2>
          <span dir="auto">{conversation?.manifest.title}</span>
        </div>
        <Button
          kind="icon"
          aria-label={t("Hover Help")}
          aria-pressed={helping}
          help={t("Point at a control, or move to it, to see what it does. Press this again to stop.")}
          onPress={() => setHelping(!helping)}
        >
          <QuestionIcon aria-hidden />
        </Button>
        {conversation && <CopyButton conversation={conversation} />}
        <Button
          kind="icon"
          aria-label={t("Close")}
          help={t("Hides this panel. The conversation, your unsent message and Undo are kept.")}
          onPress={() => assistant.hide()}
        >
          <XIcon aria-hidden />
        </Button>
      </div>
      {notices}
      <SocketRefusal client={assistant.options.client} />
      {conversation ? (
        <Chat assistant={assistant} conversation={conversation} />
      ) : (
        <Unconnected assistant={assistant} />
      )}
      <DropTarget assistant={assistant} panel={panel} />
      {helping && <HoverHelp panel={panel} />}
    </aside>
  );
}
