// AI help for a host's forms, for whoever the host says is signed in. Until that is known, and whenever anything
// fails, a form is left exactly as the host made it, but for a note where the button would be.

import { type NoToken, signIn, type TokenSource, type TokenUser } from "../core/client/bearer";
import { UNREACHABLE } from "../core/client/http";
import { wasTypedIn } from "../core/hosts/page/control";
import { DOM_VALUES } from "../core/hosts/page/domValues";
import { controlsOf, elementsOf, notePasswords, secretControlsOf } from "../core/hosts/page/match";
import type { Holder, PageDraft } from "../core/hosts/page/pageDraft";
import { wipeableControlsOf, wipeControls } from "../core/hosts/page/wipe";
import { type Lookup, lookup } from "../core/session/lookups";
import { strings } from "../core/words/languages";
import { AssistDraftButton } from "../react/AssistDraftButton";
import { DraftOffer } from "./DraftOffer";
import { noteUser, pageCameBy, usersOf, usersRefilledFrom } from "./formUsers";
import { loadForm, type Placement } from "./loadForm";
import { placeButton } from "./placeButton";
import { type Helped, SignedInUser } from "./signedInUser";
import { callForToken, fetchToken, SignedOut } from "./tokenUrl";
import { Unavailable } from "./Unavailable";
import { field } from "./widgets/findWidgets";
import type { SiteField } from "./widgets/siteFields";

export interface EmbeddingOptions {
  /** Where Codraft is served. */
  baseUrl: string;
  /** Where your back end answers a GET with the signed-in user's token. `/codraft-token` by default. */
  tokenUrl?: string;
  /** In place of `tokenUrl`. */
  token?: TokenSource;
}

export interface FormOptions {
  /** The id of a form on the server. Without one, the form is derived from its controls. */
  formId?: string;
  /** What the form is about, such as a record's id. Each has its own draft. The page's address by default. */
  scope?: string;
  /** Where the button goes. By default the form's `[data-codraft-button]`, or else the top of the form. */
  buttonIn?: Element;
  holder?: Holder;
}

export interface Embedding {
  /** The function returned says that the form has gone, which stops its agent. */
  add(form: HTMLFormElement, options: FormOptions): () => void;
  /**
   * The page has drawn a form again, as Turbo and htmx do, in the same element or in `next`. Its AI help goes on there.
   * False if `next` is another form, or the page is at another address by now.
   */
  redrawn(form: HTMLFormElement, next?: HTMLFormElement): boolean;
  /** Asks who is signed in now. Call it after a sign-in or sign-out that does not load a new page. */
  refresh(): Promise<void>;
  /** Offers the agent a search of the site's own data, which runs in this tab. */
  lookup(scope: string, search: Lookup): void;
  /** Overrides the dock's words, and lists them. */
  strings: typeof strings;
  /** Makes a field of a widget that no adapter knows. The function returned takes that back. */
  field(selector: string, given: SiteField): () => void;
}

interface FormOnPage extends Placement {
  button: ReturnType<typeof placeButton>;
  buttonIn: Element | undefined;
  /** Aborted when the form goes or its user does, and so ends whatever was begun for that user. */
  lifetime?: AbortController;
  helped?: Helped;
  /** The form came by Back or a reload, so the browser may have put back what was typed, whoever is signed in now. */
  mayBeRefilled: boolean;
  /** The last user's draft. Its values stay on screen until somebody else signs in, since a sign-in may just expire. */
  lastDraft?: PageDraft;
}

/** The page's address. A fragment counts only where it is a router's, as in `#/orders/7`. */
function address(): string {
  const route = /^#[/!]/.test(location.hash) ? location.hash : "";
  return location.pathname + location.search + route;
}

/** A derived form is named after its element, which is the same wherever the site shows it. */
function derivedId(form: HTMLFormElement): string {
  return `page:${(form.getAttribute("id") || form.getAttribute("name") || "form").slice(0, 100)}`;
}

const ACTIONS = ["hx-post", "hx-put", "hx-patch", "data-hx-post", "data-hx-put", "data-hx-patch", "action"];

function actionOf(form: HTMLFormElement): string {
  return ACTIONS.map((name) => form.getAttribute(name)).find(Boolean) ?? "";
}

/** Whether what the page has drawn in a form's place is still that form, about the same thing. */
function isSameForm({ form, action, helped, scope, isScopedByAddress }: FormOnPage, next: HTMLFormElement): boolean {
  const sent = helped?.lastSubmit();
  // A boosted htmx form takes the page to the address that it was sent to.
  if (isScopedByAddress && scope !== address() && !sent?.mayReturnAs.includes(address())) return false;
  if (next === form) return !isScopedByAddress || sent !== undefined || actionOf(form) === action;
  return form.getAttribute("id") === next.getAttribute("id") && [action, actionOf(form)].includes(actionOf(next));
}

function drawButton({ button, helped }: FormOnPage): void {
  if (!helped) return;
  button.root.render(
    // It takes the focus when the offer's buttons go.
    <div className="codraft-form-help" tabIndex={-1}>
      <AssistDraftButton assist={helped} />
      <DraftOffer draft={helped.draft} />
    </div>,
  );
}

/** Make one for each page. It does nothing until a form is added, so it is safe to make on a server. */
export function createEmbedding({ baseUrl, tokenUrl = "/codraft-token", token }: EmbeddingOptions): Embedding {
  const source = () => (token ? callForToken(token) : fetchToken(tokenUrl));
  const entries = new Set<FormOnPage>();
  /** For whom a form's manifest is being fetched. */
  const starting = new WeakMap<FormOnPage, SignedInUser>();
  /** The forms that have been on this page, and gone. */
  const formsLeft = new Set<string>();
  const typedIn = new WeakSet<EventTarget>();
  /** Whose entries each form may show, whether or not its AI help ever started. */
  const usedBy = new WeakMap<HTMLFormElement, string[]>();
  let signedIn: SignedInUser | undefined;
  /** A user has signed out, and the site has said nothing else since. */
  let awaitsNextUser = false;
  let tokenRequests = 0;
  /** The number of the newest token request that has been answered. */
  let newestAnswered = 0;
  let refreshDue = false;
  let listening = false;
  /** Where Back or Forward last led without loading a page. Turbo then shows its copy, with what was typed in it. */
  let wentBackTo: string | undefined;

  function signOut(): void {
    for (const entry of entries) {
      entry.button.root.render(null);
      entry.lifetime?.abort();
      if (!entry.helped) continue;
      entry.helped.leave();
      entry.lastDraft = entry.helped.draft;
      entry.helped = undefined;
      entry.reloaded = false;
      entry.cameWithPage = false;
    }
    awaitsNextUser ||= signedIn !== undefined;
    signedIn?.close();
    signedIn = undefined;
  }

  /** Somebody may have signed in, and the site cannot say who. The rest waits, since it may be the same user. */
  function wipeSecrets(): void {
    awaitsNextUser = false;
    for (const { form, lastDraft, mayBeRefilled } of entries) {
      const secrets = lastDraft ? secretControlsOf(lastDraft.manifest, form, lastDraft.derivedForm?.pathOf) : [];
      wipeControls(secrets, typedIn, mayBeRefilled);
    }
  }

  /** Gets a token, and acts on whom it names. An answer that a later one has overtaken says nothing about now. */
  async function requestToken(): Promise<string> {
    const number = ++tokenRequests;
    const noteAnswer = () => {
      newestAnswered = Math.max(newestAnswered, number);
      return { isNewest: newestAnswered === number };
    };
    try {
      const { token, user } = await signIn(source);
      if (noteAnswer().isNewest && user.key !== signedIn?.who.key) switchUser(user, token);
      return token;
    } catch (error) {
      const isSignedOut = (error as NoToken).cause instanceof SignedOut;
      if (isSignedOut && noteAnswer().isNewest) signOut();
      if (!isSignedOut && awaitsNextUser && number > newestAnswered) wipeSecrets();
      throw error;
    }
  }

  /** Gives a form to a user. What any other has entered in it is taken off the page first. */
  function handOver(entry: FormOnPage, { key }: TokenUser): void {
    const { form } = entry;
    if (usedBy.get(form)?.some((user) => user !== key)) {
      entry.holder.wipe?.();
      wipeControls(wipeableControlsOf(form), typedIn, entry.mayBeRefilled);
      entry.lastDraft?.wipe();
      entry.lastDraft = undefined;
      for (const control of elementsOf(form)) typedIn.delete(control);
    }
    usedBy.set(form, [key]);
    noteUser(entry, key);
  }

  function switchUser(who: TokenUser, firstToken: string): void {
    signOut();
    awaitsNextUser = false;
    let firstTokenUsed = false;
    const token = () => {
      if (!firstTokenUsed) {
        firstTokenUsed = true;
        return firstToken;
      }
      return signedIn === user ? requestToken() : Promise.reject(new Error("This user has signed out."));
    };
    const user: SignedInUser = new SignedInUser(who, { baseUrl, token });
    signedIn = user;
    user.client.onOpen(startAll);
    startAll();
  }

  function fail(entry: FormOnPage, cause: string): void {
    console.warn(`Codraft: no AI help for the form "${entry.formId}". ${cause}`);
    entry.button.root.render(<Unavailable retry={refresh} />);
  }

  async function start(entry: FormOnPage, user: SignedInUser): Promise<void> {
    if (entry.helped || starting.get(entry) === user) return;
    handOver(entry, user.who);
    starting.set(entry, user);
    entry.lifetime?.abort();
    entry.lifetime = new AbortController();
    const form = await loadForm(entry, user, entry.lifetime.signal);
    if (user !== signedIn || !entries.has(entry)) return;
    starting.delete(entry);
    if (form.ok) {
      entry.helped = user.help(entry, form.value);
      return drawButton(entry);
    }
    entry.lifetime.abort();
    const whereToLook = `Is it running at ${baseUrl}, with ${location.origin} in --allowed-origins or the origins of its site?`;
    const hints: Partial<Record<typeof form.code, string>> = {
      unavailable: form.error === UNREACHABLE.error ? whereToLook : "",
      form_not_found: entry.isDerived ? "" : "Is it in --forms or its site's `forms`, and in the token's `forms`?",
    };
    fail(entry, `${form.error} ${hints[form.code] ?? ""}`.trim());
  }

  function startAll(): void {
    if (!signedIn) return;
    for (const entry of entries) void start(entry, signedIn);
  }

  async function refresh(): Promise<void> {
    refreshDue = false;
    try {
      await requestToken();
      startAll();
    } catch (error) {
      const { cause } = error as NoToken;
      if (cause instanceof SignedOut) return;
      for (const entry of entries) if (!entry.helped) fail(entry, `There is no token. ${cause}`);
    }
  }

  /** Forms that arrive together share one request for a token. */
  function refreshSoon(): void {
    if (!refreshDue) queueMicrotask(refresh);
    refreshDue = true;
  }

  function listen(): void {
    listening = true;
    addEventListener("popstate", () => {
      wentBackTo = address();
    });
    addEventListener("input", ({ target }) => target && typedIn.add(target), { capture: true });
    // Somebody else may have signed in from another tab or window.
    const onReturn = () => {
      if (!document.hidden && entries.size > 0) void refresh();
    };
    document.addEventListener("visibilitychange", onReturn);
    addEventListener("focus", onReturn);
  }

  /** A name for a form that no other of its id and scope has: its element's id, and a number. */
  function freeInstance(form: HTMLFormElement, formId: string, scope: string): string {
    const siblings = [...entries].filter((one) => one.formId === formId && one.scope === scope);
    const elementId = form.getAttribute("id")?.slice(0, 200) ?? "";
    let number = 1;
    while (siblings.some(({ instance }) => instance === `${elementId}#${number}`)) number++;
    return `${elementId}#${number}`;
  }

  function add(form: HTMLFormElement, options: FormOptions): () => void {
    const { buttonIn, holder = DOM_VALUES } = options;
    const formId = options.formId || derivedId(form);
    if (!listening) listen();
    notePasswords(form);
    for (const control of controlsOf(form).filter(wasTypedIn)) typedIn.add(control);
    const scope = options.scope ?? address();
    const instance = freeInstance(form, formId, scope);
    const key = JSON.stringify([formId, scope, instance]);
    const reloaded = pageCameBy("reload") && !formsLeft.has(key);
    let refilledFrom = tokenRequests === 0 ? usersRefilledFrom({ formId, scope }) : [];
    if (wentBackTo === address()) refilledFrom = usersOf({ formId, scope });
    const entry: FormOnPage = {
      form,
      formId,
      holder,
      instance,
      scope,
      action: actionOf(form),
      typedIn,
      reloaded,
      mayBeRefilled: refilledFrom.length > 0,
      isDerived: !options.formId,
      isScopedByAddress: options.scope === undefined,
      cameWithPage: !formsLeft.has(key),
      buttonIn,
      button: placeButton(form, buttonIn),
    };
    entries.add(entry);
    if (entry.mayBeRefilled) usedBy.set(form, refilledFrom);
    refreshSoon();
    return () => {
      if (!entries.delete(entry)) return;
      if (entry.helped) formsLeft.add(key);
      // A form that goes after a submit was taken.
      if (entry.helped?.lastSubmit()) entry.helped.draft.beginAnother();
      entry.helped?.leave();
      entry.lifetime?.abort();
      entry.button.remove();
    };
  }

  function redrawn(form: HTMLFormElement, next = form): boolean {
    const entry = [...entries].find((one) => one.form === form);
    if (!entry || !isSameForm(entry, next)) return false;
    if (!entry.helped) return next === form;
    entry.action = actionOf(next);
    if (entry.isScopedByAddress) entry.scope = address();
    if (next !== form) {
      entry.form = next;
      notePasswords(next);
      usedBy.set(next, usedBy.get(form) ?? []);
      entry.button.remove();
      entry.button = placeButton(next, entry.buttonIn);
      drawButton(entry);
    }
    entry.helped.followRedraw();
    // The site may have drawn it for somebody else.
    refreshSoon();
    return true;
  }

  return { add, field, lookup, redrawn, refresh, strings };
}
