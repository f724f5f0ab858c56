import { useId } from "react";
import type { Assistant, Conversation, Execution, ModelOption } from "../../core";
import { isPreparing } from "../../core/session/models";
import { Button } from "./Button";
import type { Status } from "./useStatus";

const keyOf = ({ provider, model }: Execution) => JSON.stringify({ provider, model });

function optionText(option: ModelOption): string {
  if (isPreparing(option)) return `${option.label} (being prepared)`;
  return option.unavailable ? `${option.label} (unavailable)` : option.label;
}

interface ToolbarProps {
  assistant: Assistant;
  conversation: Conversation;
  status: Status;
}

export function Toolbar({ assistant, conversation, status }: ToolbarProps) {
  const id = useId();
  const { session, models } = status;
  const current = keyOf(session.execution);
  const running = session.phase === "active" || status.launching || status.launchUnconfirmed;
  return (
    <div className="codraft-toolbar">
      <label htmlFor={id}>Model</label>
      <select
        id={id}
        value={keyOf(status.choosing ?? session.execution)}
        disabled={Boolean(status.paused)}
        data-codraft-help="Who receives what you share. Choosing another stops this one, and takes a new Launch."
        onChange={(event) => conversation.launcher.choose(JSON.parse(event.currentTarget.value))}
      >
        {!models.some((option) => keyOf(option) === current) && <option value={current}>{status.recipient}</option>}
        {models.map((option) => (
          <option key={keyOf(option)} value={keyOf(option)} disabled={Boolean(option.unavailable)}>
            {optionText(option)}
          </option>
        ))}
      </select>
      {running && (
        <Button fleeting help="Stops the assistant now. Launch starts it again." onPress={() => assistant.stop()}>
          Stop
        </Button>
      )}
      <Button
        fleeting
        kind="quiet"
        help="Ends this conversation for good. Your form and Undo stay."
        onPress={() => assistant.end()}
      >
        End
      </Button>
    </div>
  );
}
