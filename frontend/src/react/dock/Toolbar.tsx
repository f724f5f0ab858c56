import { useId, useState } from "react";
import type { Assistant, Conversation, Execution, ModelOption } from "../../core";
import { isPreparing } from "../../core/session/models";
import type { Words } from "../../core/words/words";
import { useWords } from "../useWords";
import { Button } from "./Button";
import type { Status } from "./useStatus";

const keyOf = ({ provider, model }: Execution) => JSON.stringify({ provider, model });

function optionText(t: Words, option: ModelOption): string {
  const model = t.relayed(option.label);
  if (isPreparing(option)) return t("{model} (being prepared)", { model });
  return option.unavailable ? t("{model} (unavailable)", { model }) : model;
}

interface ToolbarProps {
  assistant: Assistant;
  conversation: Conversation;
  status: Status;
}

/** The picker, or only the recipient's name while there is no other to choose. */
function Recipient({ conversation, status }: Omit<ToolbarProps, "assistant">) {
  const t = useWords();
  const id = useId();
  // A picker that went while it had the focus would leave a keyboard's user nowhere.
  const [hasFocus, setHasFocus] = useState(false);
  const { session, models } = status;
  const current = keyOf(session.execution);
  if (!hasFocus && models.every((option) => keyOf(option) === current)) {
    return (
      <p className="codraft-recipient" data-codraft-help={t("Who receives what you share.")}>
        <span className="codraft-recipient-label">{t("Model")}</span> {status.recipient}
      </p>
    );
  }
  return (
    <>
      <label htmlFor={id}>{t("Model")}</label>
      <select
        id={id}
        value={keyOf(status.choosing ?? session.execution)}
        disabled={Boolean(status.paused)}
        data-codraft-help={t("Who receives what you share. Choosing another stops this one, and takes a new Launch.")}
        onChange={(event) => conversation.launcher.choose(JSON.parse(event.currentTarget.value))}
        onFocus={() => setHasFocus(true)}
        onBlur={() => setHasFocus(false)}
      >
        {!models.some((option) => keyOf(option) === current) && <option value={current}>{status.recipient}</option>}
        {models.map((option) => (
          <option key={keyOf(option)} value={keyOf(option)} disabled={Boolean(option.unavailable)}>
            {optionText(t, option)}
          </option>
        ))}
      </select>
    </>
  );
}

export function Toolbar({ assistant, conversation, status }: ToolbarProps) {
  const t = useWords();
  const { session } = status;
  const running = session.phase === "active" || status.launching || status.launchUnconfirmed;
  return (
    <div className="codraft-toolbar">
      <Recipient conversation={conversation} status={status} />
      {running && (
        <Button fleeting help={t("Stops the assistant now. Launch starts it again.")} onPress={() => assistant.stop()}>
          {t("Stop")}
        </Button>
      )}
      <Button
        fleeting
        kind="quiet"
        help={t("Ends this conversation for good. Your form and Undo stay.")}
        onPress={() => assistant.end()}
      >
        {t("End")}
      </Button>
    </div>
  );
}
