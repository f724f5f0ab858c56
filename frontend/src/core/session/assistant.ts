// AI help for one form on one draft. It ties the draft to a session, and decides how long that lasts: closing the dock
// keeps everything, leaving the form stops the agent, and resetting the draft ends the session at once, before any late
// patch can land.

import type { Client } from "../client/client";
import { formPath, SESSIONS, sessionPath } from "../client/routes";
import type { Cleanup } from "../delivery/cleanup";
import { heldFilesOf } from "../files/heldFiles";
import type { FormView, Identity, Prepare, SessionView } from "../generated/wire";
import type { FormHost, Mode } from "../hosts/host";
import { newId } from "../ids";
import { journalKey } from "../patches/journalKeys";
import type { Marks } from "../patches/marks";
import { createStore, type Unsubscribe, unsubscribeAll, type WritableStore } from "../store";
import type { JsonStorage } from "../webStorage";
import { phrase } from "../words/words";
import type { Conversation } from "./conversation";
import type { Problem } from "./conversationState";
import { EarlierChanges } from "./earlierChanges";
import { type LocalState, localStateKey, newLocalState, withoutConsent, withTurnsReturned } from "./localState";
import type { LoadSessionCode } from "./sessionCode";
import { type Unticked, untickedOf } from "./unticked";

export const NOT_LOADED = phrase("AI help could not be loaded. If trying again does not help, reload the page.");

const ERASED = {
  text: phrase("Your earlier conversation was erased from the server, and from this page too. Your form is unchanged."),
};

export interface AssistantOptions {
  client: Client;
  host: FormHost;
  cleanup: Cleanup;
  /** The tab's session storage. */
  storage: JsonStorage;
  /** The draft's marks, which all its assistants share. */
  marks: Marks;
  formId: string;
  identity: Identity;
  loadCode: LoadSessionCode;
}

/** Programs may still read `options.storage` by its earlier name. */
interface Format1Options {
  /** @deprecated Use `storage`. */
  shelf: JsonStorage;
}

export class Assistant {
  readonly options: AssistantOptions & Format1Options;
  readonly mode = createStore<Mode>("operate");
  readonly open = createStore(false);
  /** How often the person has asked for the dock on this page. A dock that a reload brought back takes no focus. */
  readonly summons = createStore(0);
  readonly conversation = createStore<Conversation | null>(null);
  /** Why there is no conversation. */
  readonly problem = createStore<Problem | null>(null);
  readonly marks: Marks;
  readonly unticked: Unticked;
  readonly earlierChanges: EarlierChanges;
  /** Where the local state is stored. */
  readonly key: string;
  private localState: WritableStore<LocalState> | null = null;
  private closeConversation: Unsubscribe = () => {};
  private attached = false;
  /** What the last conversation was showing, if the next one on its session must show that too. */
  private keptProblem: Problem | null = null;
  /** The next conversation must say that the one before it was erased. */
  private wasErased = false;
  /** Counts calls of `disconnect`. A `connect` that finds it changed after an await gives up. */
  private disconnections = 0;

  constructor(options: AssistantOptions) {
    this.options = { ...options, shelf: options.storage };
    this.marks = options.marks;
    this.unticked = untickedOf(options.host.draft);
    this.earlierChanges = new EarlierChanges({
      ...options,
      presentSessionId: () => this.localState?.get().sessionId,
      mayWrite: () => this.mode.get() === "operate" && !options.client.settings.get()?.readOnly,
    });
    this.key = localStateKey(options.identity, options.formId);
    this.setLocalState(options.storage.get<LocalState>(this.key) ?? null);
  }

  /** The form is on the page. The function returned says that it has gone. */
  attach(): Unsubscribe {
    const { host, client } = this.options;
    this.attached = true;
    const unsubscribe = unsubscribeAll(
      this.unticked.watch(),
      host.draft.subscribe((event) => {
        if (event.type === "reset") this.endAndForget();
      }),
      this.earlierChanges.watch(),
      client.settings.subscribe(() => {
        if (!this.conversation.get()) void this.connect();
      }),
    );
    void this.connect();
    return () => {
      unsubscribe();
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
    if (!this.localState) this.setLocalState(newLocalState(newId(), this.options.host.draft.read().epoch));
    this.update({ open: true, awaitsOpening: false });
    this.summons.set(this.summons.get() + 1);
    if (!this.conversation.get()) void this.connect();
  }

  hide(): void {
    this.update({ open: false });
  }

  /** Stops the agent, or cancels a Launch in flight. That holds in this tab at once, before the server has heard. */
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

  /** Ends the session for good. The form, the transcript and Undo stay. */
  end(): void {
    const localState = this.localState?.get();
    if (!localState?.sessionId) return;
    this.endSession(localState.sessionId);
    this.update(withoutConsent(localState));
  }

  /**
   * Leaves a session that is over for a new one. The unsent message comes along, and Undo and suggestions stay. Its
   * files come without their ids, so the new session reads them again.
   */
  renew(): void {
    this.startOver({ open: true });
  }

  private startOver({ open }: { open: boolean }): void {
    const earlier = this.localState && withTurnsReturned(this.localState.get());
    const files = earlier?.files?.map((file) => ({ ...file, fileId: undefined }));
    this.disconnect();
    const { epoch } = this.options.host.draft.read();
    this.setLocalState({ ...newLocalState(newId(), epoch, earlier?.unsent), files, open, awaitsOpening: !open });
    void this.earlierChanges.refresh();
    void this.connect();
  }

  private endAndForget(): void {
    const sessionId = this.localState?.get().sessionId;
    if (sessionId) this.endSession(sessionId);
    this.disconnect();
    this.setLocalState(null);
    void this.earlierChanges.refresh();
    // A journal of format 1 in this tab does not say which draft it is for.
    if (sessionId) this.options.storage.set(journalKey(this.options.identity, sessionId), undefined);
  }

  private endSession(sessionId: string): void {
    void this.options.cleanup.add({ action: "end", sessionId, body: { requestId: newId() } });
  }

  private setLocalState(localState: LocalState | null): void {
    this.localState = localState && createStore(localState);
    this.keptProblem = null;
    const save = () => {
      this.options.storage.set(this.key, this.localState?.get());
      this.open.set(this.localState?.get().open ?? false);
    };
    this.localState?.subscribe(save);
    save();
  }

  private update(change: Partial<LocalState>): void {
    this.localState?.set({ ...this.localState.get(), ...change });
  }

  private disconnect(): void {
    this.disconnections++;
    const problem = this.conversation.get()?.problem.get();
    if (problem?.outlastsReconnect) this.keptProblem = problem;
    this.closeConversation();
    this.closeConversation = () => {};
    this.conversation.set(null);
    this.problem.set(null);
  }

  /** Fetches the form and the session, which is made if there is none yet, and then opens the conversation. */
  private connect = async (): Promise<void> => {
    const { client, host, formId, identity } = this.options;
    const { localState } = this;
    if (!localState || !this.attached || localState.get().awaitsOpening) return;
    this.disconnect();
    const { disconnections } = this;
    const isSuperseded = () => disconnections !== this.disconnections;

    await host.draft.flush();
    if (isSuperseded()) return;
    const { sessionId, prepareRequestId, epoch } = localState.get();
    const draftWasReset = epoch !== host.draft.read().epoch;
    if (sessionId && draftWasReset) return this.endAndForget();
    this.update({ epoch: host.draft.read().epoch });
    if (!sessionId && client.settings.get()?.assistance === false) return;

    const derived = host.draft.derivedForm?.get();
    const prepare: Prepare = { requestId: prepareRequestId, formId, identity, definition: derived?.definition };
    const [code, form, session] = await Promise.all([
      this.options.loadCode().catch(() => undefined),
      derived ? { ok: true as const, value: derived } : client.request<FormView>("GET", formPath(formId)),
      sessionId
        ? client.request<SessionView>("GET", sessionPath(sessionId))
        : client.request<SessionView>("POST", SESSIONS, prepare),
    ]);
    // An earlier attempt, whose answer was lost, may have made a session for the form as it was then.
    const hasFormChanged = !session.ok && session.code === "id_conflict" && derived !== undefined;
    if (hasFormChanged && !isSuperseded()) return this.renew();
    // A session that was made for a draft which has been reset meanwhile would otherwise never be ended.
    const madeInVain = !sessionId && localState !== this.localState;
    if (session.ok && madeInVain) this.endSession(session.value.sessionId);
    if (isSuperseded()) return;
    if (!session.ok && session.code === "session_not_found") return this.onSessionGone(session.erased === true);
    if (!session.ok) return this.problem.set({ text: session.error, code: session.code, retry: this.connect });
    this.update({ sessionId: session.value.sessionId });
    if (!form.ok) return this.problem.set({ text: form.error, code: form.code, retry: this.connect });
    if (!code) return this.problem.set({ text: NOT_LOADED, retry: this.connect });
    const { manifest } = form.value;
    host.draft.keepSecretsInMemory(manifest);
    const { options, mode, onSessionGone: onGone } = this;
    const conversation = new code.Conversation({
      ...options,
      manifest,
      session: session.value,
      localState,
      mode,
      onGone,
      onFormChanged: this.connect,
    });
    conversation.problem.set(this.wasErased ? ERASED : this.keptProblem);
    this.wasErased = false;
    this.keptProblem = null;
    this.closeConversation = () => conversation.close();
    conversation.start();
    this.conversation.set(conversation);
  };

  private onSessionGone = (erased: boolean): void => {
    if (erased) this.dropConversation();
    this.startOver({ open: this.open.get() });
  };

  /** All that was sent or received goes, with its Undo and its suggestions. The draft and the unsent text stay. */
  private dropConversation(): void {
    const { host, identity, storage } = this.options;
    const sessionId = this.localState?.get().sessionId;
    this.disconnect();
    this.wasErased = true;
    this.update({ outbox: [], files: [], launch: null, consent: null });
    heldFilesOf(host).bytes.clear();
    if (sessionId) {
      const key = journalKey(identity, sessionId);
      storage.set(key, undefined);
      host.draft.journalStorage.set(key, undefined);
    }
    void this.earlierChanges.dropErased();
  }
}
