import { useState, useSyncExternalStore } from "react";
import { describeValue } from "../core/form/describe";
import type { PageDraft } from "../core/hosts/page/pageDraft";
import { Button } from "../react/dock/Button";
import { Notice } from "../react/dock/notices";
import { useWords } from "../react/useWords";

/** Offers the values of an unsaved draft that were not put back. */
export function DraftOffer({ draft }: { draft: PageDraft }) {
  const t = useWords();
  const offered = useSyncExternalStore(draft.subscribe, () => draft.offered);
  const [wasTried, setWasTried] = useState(false);
  const restore = () => {
    draft.restoreOffered();
    setWasTried(true);
  };
  if (offered.length === 0) return null;
  const hasOtherValues = !wasTried && offered.some(({ slot }) => draft.isOnPage(slot.field.name));
  return (
    <div className="codraft-draft-offer">
      <Notice tone="warning">
        <div>
          <p>
            {hasOtherValues ? t("This page now has other values.") : t("The page did not take these values.")}{" "}
            {t("Your unsaved draft had:")}
          </p>
          {offered.map(({ slot, value }) => (
            <p key={slot.field.name} className="codraft-draft-value">
              <strong>{t("{label}:", { label: slot.label })}</strong>{" "}
              <bdi>{describeValue(slot.field, value, t) || <em>{t("Empty")}</em>}</bdi>
            </p>
          ))}
        </div>
        <Button fleeting onPress={restore}>
          {t("Restore draft")}
        </Button>
        <Button fleeting kind="quiet" onPress={() => draft.discardOffered()}>
          {t("Discard draft")}
        </Button>
      </Notice>
    </div>
  );
}
