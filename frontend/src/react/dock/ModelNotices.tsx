// What the picker cannot show while it is shut: a model that is on its way, one that failed, and one that is ready.

import { useState } from "react";
import type { Conversation, ModelOption } from "../../core";
import { isPreparing, isSameModel, readyPreferred } from "../../core/session/models";
import type { Words } from "../../core/words/words";
import { useWords } from "../useWords";
import { Button } from "./Button";
import { Notice } from "./notices";
import type { Status } from "./useStatus";

/** The provider of the rules helper, which has no model. */
const OFFLINE = "offline";

interface Props {
  conversation: Conversation;
  status: Status;
}

const nameOf = (t: Words, { label }: ModelOption) => <strong key="model">{t.relayed(label)}</strong>;

/** Only the first line is live, so that a screen reader is not told of every step. */
function Preparing({ option, better }: { option: ModelOption; better: boolean }) {
  const t = useWords();
  const model = nameOf(t, option);
  return (
    <div className="codraft-preparing">
      <p role="status">
        {better
          ? t.pieces("A better model is on its way: {model}", { model })
          : t.pieces("Being prepared: {model}", { model })}
      </p>
      <progress aria-label={t("Preparing {model}", { model: t.relayed(option.label) })} value={option.progress ?? 0} />
      <p className="codraft-aside">{t.relayed(option.unavailable ?? "")}</p>
    </div>
  );
}

function Failed({ option, conversation }: { option: ModelOption; conversation: Conversation }) {
  const t = useWords();
  const [tried, setTried] = useState(false);
  const retry = () => conversation.modelList.load().then(() => setTried(true));
  return (
    <Notice tone="warning">
      <p>
        {t.pieces("{model} is not ready.", { model: nameOf(t, option) })} {t.relayed(option.unavailable ?? "")}
        {tried && ` ${t("Codraft tries at most every 30 seconds.")}`}
      </p>
      <Button onPress={retry}>{t("Try again")}</Button>
    </Notice>
  );
}

export function ModelNotices({ conversation, status }: Props) {
  const t = useWords();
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
          <p>{t.pieces("A better model is ready: {model}", { model: nameOf(t, ready) })}</p>
          <Button
            fleeting
            disabled={status.cannotLaunch || status.launching || status.launchUnconfirmed}
            help={t("Stops the offline helper and selects this model. It gets nothing until you press Launch.")}
            onPress={() => conversation.launcher.choose(ready)}
          >
            {t("Switch")}
          </Button>
        </Notice>
      )}
    </div>
  );
}
