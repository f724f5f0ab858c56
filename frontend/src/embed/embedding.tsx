// AI help for a host's forms, for whoever the host says is signed in. Until that is known, and whenever anything
// fails, a form is left exactly as the host made it, but for a note where the button would be.

import { type NoToken, signIn, type TokenSource } from "../core/client/bearer";
import type { FormView } from "../core/generated/wire";
import { DOM_VALUES } from "../core/hosts/page/domValues";
import { notePasswords } from "../core/hosts/page/match";
import type { Holder, PageDraft } from "../core/hosts/page/pageDraft";
import { AssistDraftButton } from "../react/AssistDraftButton";
import { Button } from "../react/dock/Button";
import { Notice } from "../react/dock/notices";
import { type Helped, type Placement, SignedInUser, styledRoot } from "./signedInUser";

export interface EmbeddingOptions {
  /** Where Codraft is served. */
  baseUrl: string;
  /** Where your back end answers a GET with the signed-in user's token. `/codraft-token` by default. */
  tokenUrl?: string;
  /** In place of `tokenUrl`. */
  token?: TokenSource;
}

export interface FormOptions {
  formId: string;
  /** What the form is about, such as a record's id. Each has its own draft. The page's address by default. */
  scope?: string;
  /** Where the button goes. By default the form's `[data-codraft-button]`, or else the top of the form. */
  buttonIn?: Element;
  holder?: Holder;
}

export interface Embedding {
  /** The function returned says that the form has gone, which stops its agent. */
  add(form: HTMLFormElement, options: FormOptions): () => void;
  /** Asks who is signed in now. Call it after a sign-in or sign-out that does not load a new page. */
  refresh(): Promise<void>;
}

interface Entry extends Placement {
  button: ReturnType<typeof styledRoot>;
  helped?: Helped;
  /** A sign-in that has only run out must cost no typing, so this stays on screen until somebody else comes. */
  earlier?: PageDraft;
}

/** The host has said that nobody is signed in, which is no failure. */
class SignedOut extends Error {}

async function fetchToken(url: string): Promise<string> {
  const response = await fetch(url, { cache: "no-store" });
  if (!response.ok)
    throw new ([401, 403].includes(response.status) ? SignedOut : Error)(`${url} gave ${response.status}.`);
  const text = (await response.text()).trim();
  const said = /^["{]/.test(text) ? JSON.parse(text) : text;
  return said.token ?? said;
}

function address(): string {
  return location.pathname + location.search + (/^#[/!]/.test(location.hash) ? location.hash : "");
}

/** Make one for each page. It does nothing until a form is added, so it is safe to make on a server. */
export function createEmbedding({ baseUrl, tokenUrl = "/codraft-token", token }: EmbeddingOptions): Embedding {
  const source = token ?? (() => fetchToken(tokenUrl));
  const entries = new Set<Entry>();
  const starting = new WeakMap<Entry, SignedInUser>();
  /** The forms that have been on this page, and gone. */
  const left = new Set<string>();
  const typedIn = new WeakSet<EventTarget>();
  let signedIn: SignedInUser | undefined;
  let askings = 0;
  let latestAnswer = 0;
  let refreshDue = false;
  let listening = false;

  function signOut(): void {
    for (const entry of entries) {
      entry.button.render(null);
      if (!entry.helped) continue;
      entry.helped.leave();
      Object.assign(entry, { helped: undefined, reloaded: false, earlier: entry.helped.draft });
    }
    signedIn?.close();
    signedIn = undefined;
  }

  /** Each token is a chance to learn that the user has changed. A late answer says nothing about now. */
  async function ask(): Promise<string> {
    const mine = ++askings;
    const isLatest = () => {
      latestAnswer = Math.max(latestAnswer, mine);
      return latestAnswer === mine;
    };
    try {
      const { token, user } = await signIn(source);
      if (isLatest() && user !== signedIn?.user) switchUser(user, token);
      return token;
    } catch (error) {
      if ((error as NoToken).cause instanceof SignedOut && isLatest()) signOut();
      throw error;
    }
  }

  function switchUser(user: string, first: string): void {
    signOut();
    for (const entry of entries) {
      if (entry.earlier?.identity.profile === user) continue;
      entry.earlier?.wipe();
      entry.earlier = undefined;
    }
    const unused = [first];
    const own = () => unused.pop() ?? (signedIn === begun ? ask() : Promise.reject());
    const begun: SignedInUser = new SignedInUser(user, { baseUrl, token: own });
    signedIn = begun;
    begun.client.onOpen(startAll);
    startAll();
  }

  function fail(entry: Entry, cause: string): void {
    console.warn(`Codraft: no AI help for the form "${entry.formId}". ${cause}`);
    entry.button.render(
      <Notice>
        <p>AI help is not available just now.</p>
        <Button onPress={refresh}>Try again</Button>
      </Notice>,
    );
  }

  async function start(entry: Entry, asked: SignedInUser): Promise<void> {
    if (entry.helped || starting.get(entry) === asked) return;
    starting.set(entry, asked);
    const form = await asked.client.request<FormView>("GET", `/api/forms/${encodeURIComponent(entry.formId)}`);
    if (asked !== signedIn || !entries.has(entry)) return;
    starting.delete(entry);
    if (form.ok) {
      entry.helped = asked.help(entry, form.value.manifest);
      return entry.button.render(<AssistDraftButton assist={entry.helped} />);
    }
    const hints: Partial<Record<typeof form.code, string>> = {
      unavailable: `Is it running at ${baseUrl}, with ${location.origin} in --allowed-origins?`,
      form_not_found: "Is it in --forms, and in the token's `forms`?",
    };
    fail(entry, `${form.error} ${hints[form.code] ?? ""}`.trim());
  }

  function startAll(): void {
    for (const entry of entries) if (signedIn) void start(entry, signedIn);
  }

  async function refresh(): Promise<void> {
    refreshDue = false;
    try {
      await ask();
      startAll();
    } catch (error) {
      const { cause } = error as NoToken;
      if (cause instanceof SignedOut) return;
      for (const entry of entries) if (!entry.helped) fail(entry, `There is no token. ${cause}`);
    }
  }

  function listen(): void {
    listening = true;
    addEventListener("input", ({ target }) => target && typedIn.add(target), { capture: true });
    // Somebody else may have signed in while this tab was out of sight.
    document.addEventListener("visibilitychange", () => document.hidden || entries.size === 0 || refresh());
  }

  function add(form: HTMLFormElement, { formId, scope, buttonIn, holder = DOM_VALUES }: FormOptions): () => void {
    if (!listening) listen();
    notePasswords(form);
    const about = scope ?? address();
    const siblings = [...entries].filter((one) => one.formId === formId && one.scope === about);
    const named = form.getAttribute("id")?.slice(0, 200) ?? "";
    let copy = 1;
    while (siblings.some(({ instance }) => instance === `${named}#${copy}`)) copy++;
    const instance = `${named}#${copy}`;
    const key = JSON.stringify([formId, about, instance]);
    const [arrival] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];

    const host = document.createElement("codraft-button");
    const place = () => {
      const slot = buttonIn ?? form.querySelector("[data-codraft-button]");
      if (slot) slot.append(host);
      else form.prepend(host);
    };
    const redrawn = new MutationObserver(() => form.contains(host) || place());
    redrawn.observe(form, { subtree: true, childList: true });
    place();

    const reloaded = arrival?.type === "reload" && !left.has(key);
    const entry: Entry = { form, formId, holder, instance, scope: about, typedIn, reloaded, button: styledRoot(host) };
    entries.add(entry);
    // Forms that arrive together share one asking.
    if (!refreshDue) queueMicrotask(refresh);
    refreshDue = true;
    return () => {
      if (!entries.delete(entry)) return;
      if (entry.helped) left.add(key);
      redrawn.disconnect();
      entry.helped?.leave();
      host.remove();
      // React cannot unmount one root while it is drawing another.
      queueMicrotask(() => entry.button.unmount());
    };
  }

  return { add, refresh };
}
