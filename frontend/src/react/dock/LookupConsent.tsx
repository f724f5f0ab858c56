import type { Conversation } from "../../core";
import { tick } from "../../core/session/consent";
import type { LookupOffer } from "../../core/session/lookupConsent";
import { useWords } from "../useWords";
import type { Status } from "./useStatus";

/** The site's own data that the agent may search, one tick for each scope. */
export function LookupConsent({ conversation, status }: { conversation: Conversation; status: Status }) {
  const t = useWords();
  const launchedWith = status.session.lookups?.scopes ?? [];

  function noteOn({ scope, ticked, lacksField }: LookupOffer): string | undefined {
    if (lacksField) return t("only while its field is shared");
    return ticked && status.sharing && !launchedWith.includes(scope) ? t("from the next Launch") : undefined;
  }

  if (status.lookups.length === 0) return null;
  return (
    <div>
      {status.lookups.map((offer) => (
        <label key={offer.scope}>
          <input
            type="checkbox"
            checked={offer.ticked}
            disabled={offer.lacksField}
            onChange={(event) => tick(conversation, [offer.tickName], event.currentTarget.checked)}
          />
          <span>
            {t("It may search “{scope}” on this site, and see what is found", { scope: offer.scope })}{" "}
            <small>{noteOn(offer)}</small>
          </span>
        </label>
      ))}
    </div>
  );
}
