// AI help for one form on one draft. It keeps the binding to a session, and decides when that holds: closing the dock
// keeps everything, leaving the form stops the agent, and a reset draft ends the session before anything late can land.

import type { Client } from "../client/client";
import type { FormView, Identity, Prepare, SessionView } from "../generated/wire";
import type { FormHost, Mode } from "../hosts/host";
import { identityKey, newId } from "../ids";
import type { Marks } from "../patches/marks";
import { createStore, type Unsubscribe, type WritableStore } from "../store";
import type { JsonStorage } from "../webStorage";
import type { Cleanup } from "./cleanup";
import { Conversation, journalKey } from "./conversation";
import type { Problem } from "./conversationState";
import { SESSIONS } from "./follow";
import { type LocalState, newLocalState, withoutConsent } from "./localState";

export interface AssistantOptions {
  client: Client;
  host: FormHost;
  cleanup: Cleanup;
  /** The tab's own. */
  storage: JsonStorage;
  /** The draft's, which all its assistants share. */
  marks: Marks;
  formId: string;
  identity: Identity;
}

export class Assistant {
  readonly mode = createStore<Mode>("operate");
  readonly open = createStore(false);
  /** How often the person has asked for the dock on this page. A dock that a reload brought back takes no focus. */
  readonly summons = createStore(0);
  readonly conversation = createStore<Conversation | null>(null);
  /** Why there is no conversation. */
  readonly problem = createStore<Problem | null>(null);
  readonly marks: Marks;
  readonly key: string;
  private localState: WritableStore<LocalState> | null = null;
  private release: Unsubscribe = () => {};
  private attached = false;
  /** Raised to disown a connection that is under way. */
  private attempt = 0;

  constructor(readonly options: AssistantOptions) {
    this.marks = options.marks;
    this.key = `codraft:binding:${identityKey(options.identity)}:${options.formId}`;
    this.bind(options.storage.get<LocalState>(this.key) ?? null);
  }

  /** The form is on the page. The function returned says that it has gone. */
  attach(): Unsubscribe {
    const { host, client } = this.options;
    this.attached = true;
    const stops = [
      host.draft.subscribe((event) => event.type === "reset" && this.revoke()),
      client.settings.subscribe(() => this.conversation.get() || this.connect()),
    ];
    void this.connect();
    return () => {
      for (const stop of stops) stop();
      this.attached = false;
      this.disconnect();
      // React may unmount and mount again in one go, as StrictMode does. That is not leaving.
      queueMicrotask(() => {
        if (this.attached) return;
        this.stop();
        this.hide();
      });
    };
  }

  /** Opens the dock. That makes a session, but shares nothing and starts no model. */
  show(): void {
    if (!this.localState) this.bind(newLocalState(newId(), this.options.host.draft.read().epoch));
    this.update({ open: true });
    this.summons.set(this.summons.get() + 1);
    if (!this.conversation.get()) void this.connect();
  }

  hide(): void {
    this.update({ open: false });
  }

  /** Takes effect here at once, and on the server as soon as that can be told. It covers a Launch in flight. */
  stop(): void {
    const localState = this.localState?.get();
    if (!localState?.sessionId) return;
    const { launch, consent, sessionId } = localState;
    const session = this.conversation.get()?.session.get();
    const revision = session?.controlRevision ?? launch?.expectedControlRevision ?? consent?.generation;
    if (revision === undefined) return;
    const startRequestId = launch?.requestId ?? consent?.startRequestId;
    const body = { requestId: newId(), expectedControlRevision: revision, startRequestId };
    void this.options.cleanup.add({ action: "stop", sessionId, body });
    this.update(withoutConsent(localState));
  }

  /** Permanent. The form, the transcript and Undo stay. */
  end(): void {
    const localState = this.localState?.get();
    if (!localState?.sessionId) return;
    this.endSession(localState.sessionId);
    this.update(withoutConsent(localState));
  }

  /** Leaves a session that is over for a new one. The unsent message comes along. */
  renew(): void {
    const unsent = this.localState?.get().unsent;
    this.forget();
    this.bind(newLocalState(newId(), this.options.host.draft.read().epoch, unsent));
    void this.connect();
  }

  private revoke(): void {
    const sessionId = this.localState?.get().sessionId;
    if (sessionId) this.endSession(sessionId);
    this.forget();
    this.bind(null);
  }

  private forget(): void {
    const sessionId = this.localState?.get().sessionId;
    this.disconnect();
    if (sessionId) this.options.storage.set(journalKey(this.options.identity, sessionId), undefined);
  }

  private endSession(sessionId: string): void {
    void this.options.cleanup.add({ action: "end", sessionId, body: { requestId: newId() } });
  }

  private bind(localState: LocalState | null): void {
    this.localState = localState && createStore(localState);
    const keep = () => {
      this.options.storage.set(this.key, this.localState?.get());
      this.open.set(this.localState?.get().open ?? false);
    };
    this.localState?.subscribe(keep);
    keep();
  }

  private update(change: Partial<LocalState>): void {
    this.localState?.set({ ...this.localState.get(), ...change });
  }

  private disconnect(): void {
    this.attempt++;
    this.release();
    this.release = () => {};
    this.conversation.set(null);
    this.problem.set(null);
  }

  private connect = async (): Promise<void> => {
    const { client, host, formId, identity } = this.options;
    const { localState } = this;
    if (!localState || !this.attached) return;
    this.disconnect();
    const attempt = this.attempt;
    await host.draft.flush();
    if (attempt !== this.attempt) return;
    const { sessionId, prepareRequestId, epoch } = localState.get();
    if (sessionId && epoch !== host.draft.read().epoch) return this.revoke();
    this.update({ epoch: host.draft.read().epoch });
    if (!sessionId && client.settings.get()?.assistance === false) return;

    const prepare: Prepare = { requestId: prepareRequestId, formId, identity };
    const [form, session] = await Promise.all([
      client.request<FormView>("GET", `/api/forms/${encodeURIComponent(formId)}`),
      sessionId
        ? client.request<SessionView>("GET", `${SESSIONS}/${sessionId}`)
        : client.request<SessionView>("POST", SESSIONS, prepare),
    ]);
    if (session.ok && localState !== this.localState && !sessionId) this.endSession(session.value.sessionId);
    if (attempt !== this.attempt) return;
    const onGone = () => (localState.get().open ? this.renew() : this.revoke());
    if (!session.ok && session.code === "session_not_found") return onGone();
    if (!session.ok) return this.problem.set({ text: session.error, retry: this.connect });
    this.update({ sessionId: session.value.sessionId });
    if (!form.ok) return this.problem.set({ text: form.error, retry: this.connect });

    const { mode } = this;
    const conversation = new Conversation({
      ...this.options,
      manifest: form.value.manifest,
      session: session.value,
      localState,
      mode,
      onGone,
    });
    const unmark = this.marks.follow(conversation.ledger, host.draft);
    this.release = () => {
      conversation.close();
      unmark();
    };
    conversation.start();
    this.conversation.set(conversation);
  };
}
