import type { Conversation } from "../../core";
import { ticksCheckbox } from "../../core/patches/checkboxes";
import { suggestionsIn } from "../../core/patches/repeats";
import { useStore } from "../useStore";
import { useWords } from "../useWords";
import { afterPaint } from "./afterPaint";
import { Button } from "./Button";

interface Props {
  conversation: Pick<Conversation, "manifest" | "ledger">;
  locked: boolean;
}

/** Apply all and Dismiss all, once there is more than one suggestion. */
export function AllSuggestions({ conversation: { ledger, manifest }, locked }: Props) {
  const t = useWords();
  const entries = useStore(afterPaint(ledger.entries));
  const pending = suggestionsIn(entries);
  if (pending.length < 2) return null;
  const checkboxes = pending.filter((change) => ticksCheckbox(manifest, change)).length;
  const dismissAll = () => {
    for (const { id } of entries) void ledger.dismiss(id);
  };
  return (
    <div className="codraft-actions codraft-all-suggestions">
      <span className="codraft-aside">
        {checkboxes > 0
          ? t("{all} suggestions. {count} needs its own Apply|{all} suggestions. {count} need their own Apply", {
              all: pending.length,
              count: checkboxes,
            })
          : t("{count} suggestion|{count} suggestions", { count: pending.length })}
      </span>
      <Button fleeting kind="quiet" disabled={locked} onPress={dismissAll}>
        {t("Dismiss all")}
      </Button>
      {checkboxes < pending.length && (
        <Button
          fleeting
          disabled={locked}
          help={t("Applies every suggestion, except those that would tick a checkbox or a list of choices.")}
          onPress={() => ledger.applyAll()}
        >
          {t("Apply all")}
        </Button>
      )}
    </div>
  );
}
