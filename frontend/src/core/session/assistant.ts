// AI help for one form on one draft. It keeps the binding to a session, and decides when that holds: closing the dock
// keeps everything, leaving the form stops the agent, and a reset draft ends the session before anything late can land.

import type { Client } from "../client/client";
import type { FormView, Identity, Prepare, SessionView } from "../generated/wire";
import type { Host, Mode } from "../host";
import { identityKey, newId } from "../ids";
import type { Marks } from "../patches/marks";
import type { Shelf } from "../shelf";
import { createStore, type Unsubscribe, type WritableStore } from "../store";
import { type Binding, newBinding, withoutConsent } from "./binding";
import type { Cleanup } from "./cleanup";
import { Conversation, journalKey } from "./conversation";
import { SESSIONS } from "./follow";
import type { Problem } from "./link";

export interface AssistantOptions {
  client: Client;
  host: Host;
  cleanup: Cleanup;
  /** The tab's own. */
  shelf: Shelf;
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
  private binding: WritableStore<Binding> | null = null;
  private release: Unsubscribe = () => {};
  private attached = false;
  /** Raised to disown a connection that is under way. */
  private attempt = 0;

  constructor(readonly options: AssistantOptions) {
    this.marks = options.marks;
    this.key = `codraft:binding:${identityKey(options.identity)}:${options.formId}`;
    this.bind(options.shelf.get<Binding>(this.key) ?? null);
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
    if (!this.binding) this.bind(newBinding(newId(), this.options.host.draft.read().epoch));
    this.update({ open: true });
    this.summons.set(this.summons.get() + 1);
    if (!this.conversation.get()) void this.connect();
  }

  hide(): void {
    this.update({ open: false });
  }

  /** Takes effect here at once, and on the server as soon as that can be told. It covers a Launch in flight. */
  stop(): void {
    const binding = this.binding?.get();
    if (!binding?.sessionId) return;
    const { launch, consent, sessionId } = binding;
    const session = this.conversation.get()?.session.get();
    const revision = session?.controlRevision ?? launch?.expectedControlRevision ?? consent?.generation;
    if (revision === undefined) return;
    const startRequestId = launch?.requestId ?? consent?.startRequestId;
    const body = { requestId: newId(), expectedControlRevision: revision, startRequestId };
    void this.options.cleanup.add({ action: "stop", sessionId, body });
    this.update(withoutConsent(binding));
  }

  /** Permanent. The form, the transcript and Undo stay. */
  end(): void {
    const binding = this.binding?.get();
    if (!binding?.sessionId) return;
    this.endSession(binding.sessionId);
    this.update(withoutConsent(binding));
  }

  /** Leaves a session that is over for a new one. The unsent message comes along. */
  renew(): void {
    const unsent = this.binding?.get().unsent;
    this.forget();
    this.bind(newBinding(newId(), this.options.host.draft.read().epoch, unsent));
    void this.connect();
  }

  private revoke(): void {
    const sessionId = this.binding?.get().sessionId;
    if (sessionId) this.endSession(sessionId);
    this.forget();
    this.bind(null);
  }

  private forget(): void {
    const sessionId = this.binding?.get().sessionId;
    this.disconnect();
    if (sessionId) this.options.shelf.set(journalKey(this.options.identity, sessionId), undefined);
  }

  private endSession(sessionId: string): void {
    void this.options.cleanup.add({ action: "end", sessionId, body: { requestId: newId() } });
  }

  private bind(binding: Binding | null): void {
    this.binding = binding && createStore(binding);
    const keep = () => {
      this.options.shelf.set(this.key, this.binding?.get());
      this.open.set(this.binding?.get().open ?? false);
    };
    this.binding?.subscribe(keep);
    keep();
  }

  private update(change: Partial<Binding>): void {
    this.binding?.set({ ...this.binding.get(), ...change });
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
    const { binding } = this;
    if (!binding || !this.attached) return;
    this.disconnect();
    const attempt = this.attempt;
    await host.draft.flush();
    if (attempt !== this.attempt) return;
    const { sessionId, prepareRequestId, epoch } = binding.get();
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
    if (session.ok && binding !== this.binding && !sessionId) this.endSession(session.value.sessionId);
    if (attempt !== this.attempt) return;
    const onGone = () => (binding.get().open ? this.renew() : this.revoke());
    if (!session.ok && session.code === "session_not_found") return onGone();
    if (!session.ok) return this.problem.set({ text: session.error, retry: this.connect });
    this.update({ sessionId: session.value.sessionId });
    if (!form.ok) return this.problem.set({ text: form.error, retry: this.connect });

    const { mode } = this;
    const conversation = new Conversation({
      ...this.options,
      manifest: form.value.manifest,
      session: session.value,
      binding,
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
