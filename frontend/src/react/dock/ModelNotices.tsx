// What the picker cannot show while it is shut: a model that is on its way, one that failed, and one that is ready.

import { useState } from "react";
import type { Conversation, ModelOption } from "../../core";
import { isPreparing, isSameModel, readyPreferred } from "../../core/session/models";
import { Button } from "./Button";
import { Notice } from "./notices";
import type { Status } from "./useStatus";

/** The provider of the rules helper, which has no model. */
const OFFLINE = "offline";

interface Props {
  conversation: Conversation;
  status: Status;
}

/** Only the first line is live, so that a screen reader is not told of every step. */
function Preparing({ option, better }: { option: ModelOption; better: boolean }) {
  return (
    <div className="codraft-preparing">
      <p role="status">
        {better ? "A better model is on its way" : "Being prepared"}: <strong>{option.label}</strong>
      </p>
      <progress aria-label={`Preparing ${option.label}`} value={option.progress ?? 0} />
      <p className="codraft-aside">{option.unavailable}</p>
    </div>
  );
}

function Failed({ option, conversation }: { option: ModelOption; conversation: Conversation }) {
  const [tried, setTried] = useState(false);
  const retry = () => conversation.modelList.load().then(() => setTried(true));
  return (
    <Notice tone="warning">
      <p>
        <strong>{option.label}</strong> is not ready. {option.unavailable}
        {tried && " Codraft tries at most every 30 seconds."}
      </p>
      <Button onPress={retry}>Try again</Button>
    </Notice>
  );
}

export function ModelNotices({ conversation, status }: Props) {
  const { models, session } = status;
  const onOffline = session.execution.provider === OFFLINE;
  const ready = readyPreferred(models);
  const offered = onOffline && ready && !isSameModel(ready, session.execution) && !status.choosing;
  // Somebody who is at work with another model has no use for this one's trouble.
  const failed = models.filter((option) => conversation.modelList.hasFailed(option) && (onOffline || !status.sharing));
  return (
    <div className="codraft-models">
      {models.filter(isPreparing).map((option) => (
        <Preparing key={option.label} option={option} better={onOffline && option.preferred} />
      ))}
      {failed.map((option) => (
        <Failed key={option.label} option={option} conversation={conversation} />
      ))}
      {offered && (
        <Notice>
          <p>
            A better model is ready: <strong>{ready.label}</strong>
          </p>
          <Button
            fleeting
            disabled={status.cannotLaunch || status.launching || status.launchUnconfirmed}
            help="Stops the offline helper and selects this model. It gets nothing until you press Launch."
            onPress={() => conversation.launcher.choose(ready)}
          >
            Switch
          </Button>
        </Notice>
      )}
    </div>
  );
}
