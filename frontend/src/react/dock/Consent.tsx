import { useId, useMemo, useSyncExternalStore } from "react";
import type { Conversation } from "../../core";
import { type Withheld, withholdings } from "../../core/form/disclose";
import { consentUnits, neverShared } from "../../core/form/slots";
import { restoreUsualTicks, tick } from "../../core/session/consent";
import { phrase } from "../../core/words/words";
import { useWords } from "../useWords";
import { Button } from "./Button";
import { HistoryConsent } from "./HistoryConsent";
import { LookupConsent } from "./LookupConsent";
import { Notice } from "./notices";
import type { Status } from "./useStatus";

/** The whole sentence for each reason that `shareJson` gives. The one that is missing here names a key. */
const NOT_SHARED: Record<string, string> = {
  "it is not valid JSON yet": phrase("{label} is not shared, because it is not valid JSON yet."),
  "a number in it is too large": phrase("{label} is not shared, because a number in it is too large."),
  "it holds a broken character": phrase("{label} is not shared, because it holds a broken character."),
  "it is nested too deeply": phrase("{label} is not shared, because it is nested too deeply."),
};
const HOLDS_CREDENTIAL = phrase("{label} is not shared, because its key “{key}” looks like a credential.");

/** Who would get which fields. The person can untick any. */
export function Consent({ conversation, status }: { conversation: Conversation; status: Status }) {
  const t = useWords();
  const { manifest } = conversation;
  const heading = useId();
  const units = useMemo(() => consentUnits(manifest), [manifest]);
  const never = useMemo(() => neverShared(manifest).map(({ label }) => label), [manifest]);
  const ticked = new Set(status.ticked);
  const recipient = <strong key="recipient">{status.recipient}</strong>;
  const untickAll = () =>
    tick(conversation, [...status.ticked, ...status.lookups.map(({ tickName }) => tickName)], false);
  return (
    <section className="codraft-consent" aria-labelledby={heading}>
      <h3 id={heading}>{t("What would be shared")}</h3>
      <p>
        {status.session.mode === "walkthrough" ? (
          <>
            {t.pieces("{recipient} would see the ticked fields, as they stand whenever it looks, until you stop it.", {
              recipient,
            })}{" "}
            <strong>
              {t("It may fill them in, and submit the form for you (“{button}”).", { button: manifest.submitLabel })}
            </strong>
          </>
        ) : (
          t.pieces(
            "{recipient} would see the ticked fields, as they stand at Launch and each time you send. It can fill fields in, but only you can submit.",
            { recipient },
          )
        )}
        {status.session.execution.provider === "paired" && (
          <>
            {" "}
            {status.session.site
              ? t("It is also told your user name, which site you are on, and which record this form is for.")
              : t("It is also told your user name, and which record this form is for.")}
          </>
        )}
      </p>
      <ul data-codraft-help={t("Only ticked fields leave this page. A change to any other can only be suggested.")}>
        {units.map(({ field, label }) => (
          <li key={field.name}>
            <label>
              <input
                type="checkbox"
                aria-label={t("Share {label}", { label })}
                checked={ticked.has(field.name)}
                onChange={(event) => tick(conversation, [field.name], event.currentTarget.checked)}
              />
              <span>
                {label} {field.disclosure === "opt_in" && <small>{t("sensitive")}</small>}
              </span>
            </label>
          </li>
        ))}
      </ul>
      <LookupConsent conversation={conversation} status={status} />
      {status.session.messages.length > 0 && <HistoryConsent conversation={conversation} status={status} />}
      {status.sharing && (
        <p className="codraft-aside">
          {t(
            "Unticking a field holds at once, but the model keeps what it has had. Any other change takes a new Launch.",
          )}
        </p>
      )}
      <div className="codraft-actions">
        <p className="codraft-aside">{never.length > 0 && t("Never shared: {fields}", { fields: t.list(never) })}</p>
        <Button kind="quiet" onPress={ticked.size > 0 ? untickAll : () => restoreUsualTicks(conversation)}>
          {ticked.size > 0 ? t("Untick all") : t("Usual ticks")}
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
  const t = useWords();
  return withheld.map(({ name, label, why }) => (
    <Notice key={name} tone="warning">
      <p>
        {t.pieces(NOT_SHARED[why] ?? HOLDS_CREDENTIAL, {
          label: <bdi key="label">{label}</bdi>,
          key: /“(.*)”/s.exec(why)?.[1],
        })}
      </p>
    </Notice>
  ));
}
