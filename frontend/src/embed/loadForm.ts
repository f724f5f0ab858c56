// What a form's AI help needs before it can begin: which draft the form holds, and its manifest. That is the server's
// if the form is declared there, and is otherwise derived from the page.

import type { TokenUser } from "../core/client/bearer";
import type { Client } from "../core/client/client";
import { type Result, refusal } from "../core/client/http";
import { formPath } from "../core/client/routes";
import { hashOf } from "../core/form/canonical";
import type { FormManifest, FormView, Identity, Me } from "../core/generated/wire";
import type { Holder } from "../core/hosts/page/holder";
import { embeddedWorkspace } from "../core/ids";
import type { DerivedPageForm } from "./derivedForm";
import { scopeSentFrom } from "./sentForm";
import { findWidgets } from "./widgets/findWidgets";

/** A form, and where it stands on the page. */
export interface Placement {
  /** Another element, once the page has replaced the form. */
  form: HTMLFormElement;
  formId: string;
  isDerived: boolean;
  holder: Holder;
  /** Tells apart the forms of one id on a page. */
  instance: string;
  /** What the form is about, such as a record's id. */
  scope: string;
  /** The scope was not given, and is the page's address. */
  isScopedByAddress: boolean;
  /** Where the form's markup sends it, if it says. */
  action: string;
  /** The controls that the person has typed in. */
  typedIn: WeakSet<EventTarget>;
  /** The form came with a reload, which is not leaving it and coming back. */
  reloaded: boolean;
  /** The form came with the page, which may be the site's answer to a submit. */
  cameWithPage: boolean;
}

export interface LoadedForm {
  identity: Identity;
  /** The draft's scope. It is an earlier page's, if the site has answered a submit with this form. */
  scope: string;
  /** The person has not left the form since its draft was last kept. */
  goesOn: boolean;
  manifest: FormManifest;
  derivedForm?: DerivedPageForm;
}

const PART_NOT_LOADED = refusal("unavailable", "A part of the script could not be loaded.");

/** One address may show several records in turn, each with an action of its own. Its query may differ at each load. */
function ownScopeOf({ scope, action, isDerived, isScopedByAddress }: Placement): string {
  const [path] = action.split(/[?#;]/);
  return isDerived && isScopedByAddress && path ? `${scope} ${path}` : scope;
}

interface User {
  who: TokenUser;
  client: Client;
}

/** Only the server knows whether a token's issuer is one of its sites. */
async function workspaceOf({ who, client }: User): Promise<Result<string>> {
  const me = who.hasIssuer ? await client.request<Me>("GET", "/api/me") : undefined;
  if (me && !me.ok) return me;
  return { ok: true, value: embeddedWorkspace(me?.value.site) };
}

export async function loadForm(placement: Placement, user: User, signal: AbortSignal): Promise<Result<LoadedForm>> {
  const { formId, instance } = placement;
  const { client } = user;
  const { name } = user.who;
  const workspace = await workspaceOf(user);
  if (!workspace.ok) return workspace;
  const sentFrom = placement.cameWithPage ? await scopeSentFrom(name, placement) : undefined;
  const scope = sentFrom ?? ownScopeOf(placement);
  const goesOn = placement.reloaded || sentFrom !== undefined;
  // The identity goes into the log, and an address may hold anything, such as a sign-in code. So it is hashed.
  const where = { workspace: workspace.value, app: location.host || "file", view: "page" };
  const which = { widgetType: formId, widgetInstance: instance, draftName: "form", scopeKey: hashOf(scope) };
  const draft = { identity: { profile: name, ...where, ...which }, scope, goesOn };

  if (!placement.isDerived) {
    const [form] = await Promise.all([client.request<FormView>("GET", formPath(formId)), findWidgets(placement.form)]);
    return form.ok ? { ok: true, value: { ...draft, manifest: form.value.manifest } } : form;
  }
  const part = await import("./derivedForm").catch(() => undefined);
  if (!part) return PART_NOT_LOADED;
  const derivedForm = new part.DerivedPageForm({ ...draft, client, formId, signal, form: () => placement.form });
  const refused = await derivedForm.start();
  return refused ?? { ok: true, value: { ...draft, manifest: derivedForm.get().manifest, derivedForm } };
}
