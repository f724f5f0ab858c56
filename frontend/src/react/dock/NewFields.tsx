import type { Conversation } from "../../core";
import { consentUnits } from "../../core/form/slots";
import { useWords } from "../useWords";
import { Button } from "./Button";
import { Notice } from "./notices";
import type { Status } from "./useStatus";

const MOST_NAMED = 6;

interface Props {
  conversation: Conversation;
  status: Status;
  onReview(): void;
}

/** The fields that a derived form has gained since the Launch. The agent knows of them, but not what they hold. */
export function NewFields({ conversation, status: { sharing, ticked }, onReview }: Props) {
  const t = useWords();
  if (!sharing || !conversation.host.draft.derivedForm) return null;
  const labels = consentUnits(conversation.manifest)
    .filter(({ field }) => ticked.includes(field.name) && !sharing.includes(field.name))
    .map(({ label }) => label);
  if (labels.length === 0) return null;
  return (
    <Notice>
      <p>
        {labels.length > MOST_NAMED
          ? t("{count} more field is not shared yet.|{count} more fields are not shared yet.", { count: labels.length })
          : t("Not shared yet: {fields}.", { fields: t.list(labels) })}
      </p>
      <Button fleeting onPress={onReview}>
        {t("Choose what to share")}
      </Button>
    </Notice>
  );
}
