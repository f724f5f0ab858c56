import { useMemo } from "react";
import type { Conversation } from "../../core";
import { consentUnits } from "../../core/form/slots";
import { historyOffer, isWiderHistoryTicked } from "../../core/session/consent";
import { useSelection } from "../useStore";
import { useWords } from "../useWords";
import type { Status } from "./useStatus";

/** Which parts of the conversation so far a Launch would share. One that may carry an unticked field says so. */
export function HistoryConsent({ conversation, status }: { conversation: Conversation; status: Status }) {
  const t = useWords();
  const { manifest, localState } = conversation;
  const { controlRevision, historyConsents } = status.session;
  const shareHistory = useSelection(localState, (state) => state.shareHistory);
  const widerHistory = useSelection(localState, (state) => state.widerHistory);
  const labels = useMemo(() => new Map(consentUnits(manifest).map((one) => [one.field.name, one.label])), [manifest]);
  const offer = historyOffer(manifest, historyConsents, status.ticked);
  const { covered, mayCarry, barred } = offer;
  const isWiderTicked = shareHistory && isWiderHistoryTicked(widerHistory, controlRevision, offer);
  const fields = <strong key="fields">{t.list(mayCarry.map((name) => labels.get(name) ?? name))}</strong>;

  const toggle = () =>
    conversation.update((state) => ({ ...state, shareHistory: !shareHistory, widerHistory: undefined }));
  const toggleWider = () =>
    conversation.update((state) =>
      isWiderTicked
        ? { ...state, widerHistory: undefined }
        : { ...state, shareHistory: true, widerHistory: { controlRevision, mayCarry } },
    );
  return (
    <div>
      {covered && (
        <label>
          <input type="checkbox" checked={shareHistory} onChange={toggle} />
          {mayCarry.length > 0
            ? t("Share the conversation so far, except what may carry an unticked field")
            : t("Share the conversation so far")}
        </label>
      )}
      {mayCarry.length > 0 && (
        <label>
          <input type="checkbox" checked={isWiderTicked} onChange={toggleWider} />
          <span>
            {covered
              ? t.pieces("Also share the part that may carry {fields}", { fields })
              : t.pieces("Share the conversation so far, which may carry {fields}", { fields })}
          </span>
        </label>
      )}
      {barred && (
        <p className="codraft-aside">{t("Messages that may carry a field which is never shared are left out.")}</p>
      )}
    </div>
  );
}
