import { useId, useMemo, useSyncExternalStore } from "react";
import type { Conversation } from "../../core";
import { type Withheld, withholdings } from "../../core/form/disclose";
import { consentUnits, neverShared } from "../../core/form/slots";
import { restoreUsualTicks, tick } from "../../core/session/consent";
import { Button } from "./Button";
import { HistoryConsent } from "./HistoryConsent";
import { LookupConsent } from "./LookupConsent";
import { Notice } from "./notices";
import type { Status } from "./useStatus";

/** Who would get which fields. The person can untick any. */
export function Consent({ conversation, status }: { conversation: Conversation; status: Status }) {
  const { manifest } = conversation;
  const heading = useId();
  const units = useMemo(() => consentUnits(manifest), [manifest]);
  const never = useMemo(() => neverShared(manifest).map(({ label }) => label), [manifest]);
  const ticked = new Set(status.ticked);
  const untickAll = () =>
    tick(conversation, [...status.ticked, ...status.lookups.map(({ tickName }) => tickName)], false);
  return (
    <section className="codraft-consent" aria-labelledby={heading}>
      <h3 id={heading}>What would be shared</h3>
      <p>
        <strong>{status.recipient}</strong> would see the ticked fields,{" "}
        {status.session.mode === "walkthrough" ? (
          <>
            as they stand whenever it looks, until you stop it.{" "}
            <strong>It may fill them in, and submit the form for you (“{manifest.submitLabel}”).</strong>
          </>
        ) : (
          "as they stand at Launch and each time you send. It can fill fields in, but only you can submit."
        )}
      </p>
      <ul data-codraft-help="Only ticked fields leave this page. A change to any other can only be suggested.">
        {units.map(({ field, label }) => (
          <li key={field.name}>
            <label>
              <input
                type="checkbox"
                aria-label={`Share ${label}`}
                checked={ticked.has(field.name)}
                onChange={(event) => tick(conversation, [field.name], event.currentTarget.checked)}
              />
              <span>
                {label} {field.disclosure === "opt_in" && <small>sensitive</small>}
              </span>
            </label>
          </li>
        ))}
      </ul>
      <LookupConsent conversation={conversation} status={status} />
      {status.session.messages.length > 0 && <HistoryConsent conversation={conversation} status={status} />}
      {status.sharing && (
        <p className="codraft-aside">
          Unticking a field holds at once, but the model keeps what it has had. Any other change takes a new Launch.
        </p>
      )}
      <div className="codraft-actions">
        <p className="codraft-aside">{never.length > 0 && `Never shared: ${never.join(", ")}`}</p>
        <Button kind="quiet" onPress={ticked.size > 0 ? untickAll : () => restoreUsualTicks(conversation)}>
          {ticked.size > 0 ? "Untick all" : "Usual ticks"}
        </Button>
      </div>
    </section>
  );
}

/** The ticked fields that are being held back, and why. It renders only when that changes. */
export function useWithheld({ manifest, host }: Pick<Conversation, "manifest" | "host">, ticked: string[]): Withheld[] {
  const find = useMemo(() => withholdings(manifest, ticked), [manifest, ticked]);
  // React compares snapshots by identity, so the list is handed to it as text.
  const asText = () => JSON.stringify(find(host.draft.read().fields));
  return JSON.parse(useSyncExternalStore(host.draft.subscribe, asText));
}

export function WithheldNotices({ withheld }: { withheld: Withheld[] }) {
  return withheld.map(({ name, label, why }) => (
    <Notice key={name} tone="warning">
      {label} is not shared, because {why}.
    </Notice>
  ));
}
