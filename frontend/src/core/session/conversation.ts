// One session, live in one tab, from the moment its journal is restored until it is closed.

import type { Client } from "../client/client";
import { sessionPath } from "../client/routes";
import type { Cleanup } from "../delivery/cleanup";
import { deliveriesOf } from "../delivery/queue";
import { sendReceipts } from "../delivery/receipts";
import { ComposerFiles } from "../files/composerFiles";
import { FileTexts } from "../files/fileTexts";
import type { FormManifest, FormSent, Identity, Refusal, SessionView } from "../generated/wire";
import type { FormHost, Mode } from "../hosts/host";
import { identityKey } from "../ids";
import { followLedger } from "../patches/followLedger";
import { journalKey } from "../patches/journalKeys";
import { Ledger } from "../patches/ledger";
import type { Marks } from "../patches/marks";
import { moveFromTab } from "../patches/storedJournal";
import { createStore, type Store, type Unsubscribe, unsubscribeAll, type WritableStore } from "../store";
import { phrase } from "../words/words";
import { explainByChangedForm } from "./changedForm";
import { adoptTabUnticks, dropOverruledTicks } from "./consent";
import type { ConversationState, Problem } from "./conversationState";
import { DefinitionSender } from "./definition";
import { follow, newer } from "./follow";
import { takePatches } from "./inbox";
import { Launcher } from "./launcher";
import type { LocalState } from "./localState";
import { lookups, takeLookups } from "./lookups";
import { ModelList } from "./models";
import { Outbox } from "./outbox";
import { followPartialReplies, type ReplyInProgress } from "./partialReply";
import { type Unticked, untickedOf } from "./unticked";
import { noteWaiting } from "./waiting";

export interface ConversationOptions {
  client: Client;
  host: FormHost;
  cleanup: Cleanup;
  identity: Identity;
  manifest: FormManifest;
  marks: Marks;
  session: SessionView;
  localState: WritableStore<LocalState>;
  mode: Store<Mode>;
  /** The server no longer has the session, because it was `erased` or after a restore. */
  onGone: (erased: boolean) => void;
  /** The server has a newer version of the form than `manifest`. */
  onFormChanged?: () => void;
}

const HISTORY_LOST = {
  text: phrase(
    "The server no longer has the latest part of this conversation. It may have been restored from a backup.",
  ),
};

export class Conversation implements ConversationState {
  readonly client: Client;
  readonly host: FormHost;
  readonly session: WritableStore<SessionView>;
  readonly localState: Store<LocalState>;
  readonly unticked: Unticked;
  readonly ledger: Ledger;
  readonly problem = createStore<Problem | null>(null);
  readonly disconnectedHere = createStore<number | null>(null);
  readonly replyInProgress = createStore<ReplyInProgress | null>(null);
  readonly modelList = new ModelList(this);
  readonly models = this.modelList.options;
  readonly launcher = new Launcher(this);
  readonly fileTexts = new FileTexts(this);
  readonly files = new ComposerFiles(this, this.fileTexts);
  readonly outbox = new Outbox(this, this.files, this.fileTexts);
  private readonly definition = new DefinitionSender(this);
  private unsubscribe: Unsubscribe = () => {};
  private closed = false;

  constructor(private readonly options: ConversationOptions) {
    const { client, host, manifest, identity, session } = options;
    this.client = client;
    this.host = host;
    this.localState = options.localState;
    this.unticked = untickedOf(host.draft);
    this.session = createStore(session);
    const key = journalKey(identity, session.sessionId);
    const storage = host.draft.journalStorage;
    moveFromTab(storage, key);
    this.ledger = new Ledger({ host, manifest, storage, key, mayWrite: () => this.mayEdit() });
  }

  get manifest(): FormManifest {
    return this.host.draft.derivedForm?.get().manifest ?? this.options.manifest;
  }

  /** @deprecated Use `localState`. */
  get binding(): Store<LocalState> {
    return this.localState;
  }

  start(): void {
    const { client, host, session, options } = this;
    this.unsubscribe = unsubscribeAll(
      followLedger(options.marks, this.ledger, host.draft),
      session.subscribe(() => this.settle()),
      this.problem.subscribe(() => void explainByChangedForm(this, () => options.onFormChanged?.())),
      this.files.start(),
      this.files.cards.subscribe(() => this.outbox.dropOutdatedFileProblem()),
      lookups.subscribe(() => takeLookups(this)),
      this.models.subscribe(this.updateModels),
      this.onOpenOrClose(this.updateModels),
      this.localState.subscribe(() => this.outbox.checkLength()),
      this.localState.subscribe(() => this.outbox.dropOutdatedFindings()),
      this.unticked.subscribe(() => this.outbox.dropOutdatedFindings()),
      this.unticked.subscribe(() => dropOverruledTicks(this)),
      this.ledger.entries.subscribe(this.sendReceipts),
      options.mode.subscribe(this.resume),
      host.draft.derivedForm?.subscribe(this.definition.send) ?? (() => {}),
      host.draft.sent.subscribe(() => client.send<FormSent>({ type: "sent", sessionId: session.get().sessionId })),
      // Settings come first on every socket, so this also resumes after a reconnection.
      client.settings.subscribe(this.resume),
      options.cleanup.answers.subscribe((view) => {
        if (view.sessionId === session.get().sessionId) session.set(newer(session.get(), view));
      }),
      client.onChanged("agents", this.loadModels),
      followPartialReplies(this, this.replyInProgress),
      follow(client, session, this.onFollowRefused, () => this.problem.set(HISTORY_LOST)),
    );
    adoptTabUnticks(this);
    dropOverruledTicks(this);
    this.resume();
    this.sendReceipts();
    this.outbox.checkLength();
    void this.loadModels();
  }

  close(): void {
    this.closed = true;
    this.ledger.close();
    this.modelList.close();
    this.unsubscribe();
  }

  update(change: (localState: LocalState) => LocalState): void {
    if (!this.closed) this.options.localState.set(change(this.localState.get()));
  }

  /** Apply and Undo are the person's own edits, so they outlast an opt-out. */
  mayEdit(): boolean {
    return !this.closed && this.options.mode.get() === "operate" && !this.client.settings.get()?.readOnly;
  }

  mayAct(): boolean {
    const settings = this.client.settings.get();
    return this.mayEdit() && settings?.assistance === true && !settings.restoreFence;
  }

  sendDefinition(): Promise<void> {
    return this.definition.catchUp();
  }

  loadModels = (): Promise<void> => this.modelList.load();

  /** Sends whatever has been held up by a pause or by a lost connection. */
  private resume = (): void => {
    this.settle();
    void this.definition.send();
    void this.outbox.drain();
    this.files.settle();
    this.updateModels();
  };

  private sendReceipts = (): void => {
    void sendReceipts(deliveriesOf(this.client), this.ledger, this.session.get().sessionId);
  };

  private onFollowRefused = async ({ code, error }: Refusal, followAgain: () => void): Promise<void> => {
    const retry = () => {
      this.problem.set(null);
      followAgain();
    };
    this.problem.set({ text: `${phrase("This conversation is not being kept up to date.")} ${error}`, code, retry });
    if (code !== "session_not_found") return;
    // The socket may be signed in as somebody else by now, so HTTP must confirm that the session is gone.
    const read = await this.client.request("GET", sessionPath(this.session.get().sessionId));
    if (!read.ok && read.code === "session_not_found" && !this.closed) this.options.onGone(read.erased === true);
  };

  private updateModels = (): void => {
    this.modelList.watch();
    void this.launcher.selectPreferred(this.models.get());
  };

  /** Hears the dock open or close, and none of the keystrokes that also change the local state. */
  private onOpenOrClose(listener: () => void): Unsubscribe {
    let { open } = this.localState.get();
    return this.localState.subscribe(() => {
      if (open === this.localState.get().open) return;
      open = !open;
      listener();
    });
  }

  /** Brings the Launch, the outbox and the draft up to date with the session. */
  private settle(): void {
    this.launcher.settle();
    this.definition.narrowConsent();
    this.outbox.settle();
    noteWaiting(this);
    takeLookups(this);
    takePatches(this, identityKey(this.options.identity));
  }
}
