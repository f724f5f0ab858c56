// The form that pairs an agent: its name, whom it is for, and whether it helps in the dock or acts on one form.

import { type ReactNode, type SubmitEvent, useId, useState } from "react";
import type { AddAgent, FormSummary, PairedAgent, SiteForms } from "../../core";
import { useClient } from "../../react";
import { useUser } from "../server/me";
import { useHoldPage } from "../shell/holdPage";
import { Notice } from "../ui/Notice";
import {
  type AudienceChoice,
  asRequest,
  DEFAULT_SITE,
  EVERYONE,
  isOneUser,
  ONLY_ME,
  OTHER_USER,
  siteInWords,
  siteOf,
} from "./audience";

const NAME_RULE = "Letters, digits, hyphens and underscores, up to 64, with no spaces.";
const NO_BRIDGE = "";

/** Each is shown at its own control, and `other` above the button. */
type Errors = Partial<Record<"name" | "user" | "other", string>>;

interface ControlAttributes {
  id: string;
  className: string;
  "aria-describedby": string;
  "aria-invalid": true | undefined;
}

interface FieldProps {
  label: string;
  hint: string;
  error?: string;
  children: (attributes: ControlAttributes) => ReactNode;
}

function Field({ label, hint, error, children }: FieldProps) {
  const id = useId();
  return (
    <div className="field">
      <div className="field-label">
        <label htmlFor={id}>{label}</label>
      </div>
      {children({
        id,
        className: "control",
        "aria-describedby": `${id}-note`,
        "aria-invalid": error ? true : undefined,
      })}
      <p id={`${id}-note`} className={error ? "field-error" : "hint"} aria-live="polite">
        {error || hint}
      </p>
    </div>
  );
}

function accessLabel({ id, title, agentMaySubmit }: FormSummary): string {
  const name = title.includes(id) ? title : `${title} (${id})`;
  return `${name}: ${agentMaySubmit ? "fill in and submit" : "fill in"}`;
}

function accessHint(form: FormSummary | undefined, isMine: boolean): string {
  if (!form) return "It appears among the models, and sees only what is launched to it.";
  const [whose, whom] = isMine ? ["your", "you"] : ["that user's", "they"];
  return (
    `With no Launch, it can open this form in ${whose} tabs, fill it in and read the fields that are shared by default. ` +
    (form.agentMaySubmit ? "It can submit the form without asking." : `Only ${whom} can submit the form.`)
  );
}

function audienceHint(choice: AudienceChoice, isBridge: boolean): string {
  if (isBridge) return "An agent that acts on a form is for one user.";
  if (isOneUser(choice)) return "Nobody else sees it among the models, or can launch it.";
  const who = choice.kind === EVERYONE ? "Anyone who is signed in, on any site," : "Each of them";
  return `${who} can write to it. Codraft does not confine its other tools.`;
}

interface AudienceFieldsProps {
  choice: AudienceChoice;
  sites: string[];
  isBridge: boolean;
  error?: string;
  onChange: (change: Partial<AudienceChoice>) => void;
}

function AudienceFields({ choice, sites, isBridge, error, onChange }: AudienceFieldsProps) {
  const hasNamedSites = sites.length > 1;
  return (
    <>
      <Field label="Who it is for" hint={audienceHint(choice, isBridge)}>
        {(attributes) => (
          <select {...attributes} value={choice.kind} onChange={(event) => onChange({ kind: event.target.value })}>
            <option value={ONLY_ME}>Only me</option>
            <option value={OTHER_USER}>One other user</option>
            {hasNamedSites &&
              sites.map((site) => (
                <option key={site} value={`${site || "default"}/*`} disabled={isBridge}>
                  Every user of {siteInWords(site)}
                </option>
              ))}
            <option value={EVERYONE} disabled={isBridge}>
              Everyone
            </option>
          </select>
        )}
      </Field>
      {choice.kind === OTHER_USER && (
        <Field label="User name" hint="To the letter, as the Audit page shows it, without the site." error={error}>
          {(attributes) => (
            <input
              {...attributes}
              value={choice.user}
              maxLength={240}
              autoCapitalize="none"
              spellCheck={false}
              onChange={(event) => onChange({ user: event.target.value })}
            />
          )}
        </Field>
      )}
      {choice.kind === OTHER_USER && hasNamedSites && (
        <Field label="That user's site" hint="Two sites' users of one name are different people.">
          {(attributes) => (
            <select {...attributes} value={choice.site} onChange={(event) => onChange({ site: event.target.value })}>
              {sites.map((site) => (
                <option key={site} value={site}>
                  {site || "The default site"}
                </option>
              ))}
            </select>
          )}
        </Field>
      )}
    </>
  );
}

export function PairingForm({ sites, onPaired }: { sites: SiteForms[]; onPaired: (paired: PairedAgent) => void }) {
  const client = useClient();
  const me = useUser().user;
  const [name, setName] = useState("");
  const [choice, setChoice] = useState<AudienceChoice>({ kind: ONLY_ME, user: "", site: DEFAULT_SITE });
  const [formId, setFormId] = useState(NO_BRIDGE);
  const [errors, setErrors] = useState<Errors>({});
  const [busy, setBusy] = useState(false);
  useHoldPage(name !== "" || busy);
  const forms = sites.find((site) => site.name === siteOf(choice))?.forms ?? [];
  const bridged = isOneUser(choice) ? forms.find((form) => form.id === formId) : undefined;

  async function pair(event: SubmitEvent) {
    event.preventDefault();
    if (busy) return;
    if (choice.kind === OTHER_USER && choice.user === "") return setErrors({ user: "Enter the user's name." });
    setBusy(true);
    const body: AddAgent = { name: name.trim(), bridge: bridged?.id ?? null, ...asRequest(choice, me) };
    const result = await client.request<PairedAgent>("POST", "/api/agents", body);
    setBusy(false);
    if (result.ok) onPaired(result.value);
    else if (result.code === "id_conflict") setErrors({ name: result.error });
    else if (result.error.includes("`$.name`")) setErrors({ name: `That name cannot be used. ${NAME_RULE}` });
    else if (result.errors_by_field.for && choice.kind === OTHER_USER) setErrors({ user: result.errors_by_field.for });
    else setErrors({ other: result.error });
  }

  return (
    <form className="stack pairing" noValidate autoComplete="off" onSubmit={pair} onChange={() => setErrors({})}>
      <Field label="Agent name" hint={NAME_RULE} error={errors.name}>
        {(attributes) => <input {...attributes} value={name} onChange={(event) => setName(event.target.value)} />}
      </Field>
      <AudienceFields
        choice={choice}
        sites={sites.map((site) => site.name)}
        isBridge={Boolean(bridged)}
        error={errors.user}
        onChange={(change) => setChoice({ ...choice, ...change })}
      />
      <Field label="Access" hint={accessHint(bridged, choice.kind === ONLY_ME)}>
        {(attributes) => (
          <select {...attributes} value={bridged?.id ?? NO_BRIDGE} onChange={(event) => setFormId(event.target.value)}>
            <option value={NO_BRIDGE}>Helps in the dock, when launched</option>
            <optgroup label="Acts on one user's form, over the Form Bridge" disabled={!isOneUser(choice)}>
              {forms.map((form) => (
                <option key={form.id} value={form.id}>
                  {accessLabel(form)}
                </option>
              ))}
            </optgroup>
          </select>
        )}
      </Field>
      {errors.other && <Notice tone="danger">{errors.other}</Notice>}
      <div>
        <button type="submit" className="button" aria-busy={busy}>
          Pair agent
        </button>
      </div>
    </form>
  );
}
