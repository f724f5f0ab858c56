// One session, live in one tab, from the moment its journal is restored until it is closed.

import type { Client } from "../client/client";
import type { FormManifest, Identity, SessionView } from "../generated/wire";
import type { FormHost, Mode } from "../hosts/host";
import { identityKey } from "../ids";
import { Ledger } from "../patches/ledger";
import { createStore, type Store, type Unsubscribe, type WritableStore } from "../store";
import type { JsonStorage } from "../webStorage";
import type { Cleanup } from "./cleanup";
import { type ConversationState, type Problem, pathOf } from "./conversationState";
import { follow, merge } from "./follow";
import { Inbox } from "./inbox";
import { Launcher } from "./launcher";
import type { LocalState } from "./localState";
import { ModelList } from "./models";
import { Outbox } from "./outbox";

export interface ConversationOptions {
  client: Client;
  host: FormHost;
  storage: JsonStorage;
  cleanup: Cleanup;
  identity: Identity;
  manifest: FormManifest;
  session: SessionView;
  localState: WritableStore<LocalState>;
  mode: Store<Mode>;
  /** The server no longer has the session, as after its retirement. */
  onGone: () => void;
}

export function journalKey(identity: Identity, sessionId: string): string {
  return `codraft:journal:${identityKey(identity)}:${sessionId}`;
}

export class Conversation implements ConversationState {
  readonly client: Client;
  readonly host: FormHost;
  readonly manifest: FormManifest;
  readonly session: WritableStore<SessionView>;
  readonly localState: Store<LocalState>;
  readonly ledger: Ledger;
  readonly problem = createStore<Problem | null>(null);
  readonly modelList = new ModelList(this);
  readonly models = this.modelList.options;
  readonly launcher = new Launcher(this);
  readonly outbox = new Outbox(this);
  private readonly inbox: Inbox;
  private stops: Unsubscribe[] = [];
  private closed = false;

  constructor(private readonly options: ConversationOptions) {
    const { client, host, manifest, storage, identity, session } = options;
    this.client = client;
    this.host = host;
    this.manifest = manifest;
    this.localState = options.localState;
    this.session = createStore(session);
    const key = journalKey(identity, session.sessionId);
    this.ledger = new Ledger({ host, manifest, storage, key, mayWrite: () => this.mayEdit() });
    this.inbox = new Inbox(this, identityKey(identity));
  }

  /** @deprecated Use `localState`. */
  get binding(): Store<LocalState> {
    return this.localState;
  }

  start(): void {
    const { client, session, options } = this;
    const resume = () => {
      this.settle();
      void this.outbox.drain();
      void this.inbox.report();
      this.attendToModels();
    };
    this.stops = [
      session.subscribe(() => this.settle()),
      this.models.subscribe(this.attendToModels),
      this.onOpenOrClose(this.attendToModels),
      this.localState.subscribe(() => this.outbox.checkLength()),
      this.ledger.entries.subscribe(this.inbox.report),
      options.mode.subscribe(resume),
      // Settings come first on every socket, so this also resumes after a reconnection.
      client.settings.subscribe(resume),
      options.cleanup.answers.subscribe((view) => {
        if (view.sessionId === session.get().sessionId) session.set(merge(session.get(), view));
      }),
      client.onChanged("agents", this.loadModels),
      follow(client, session, async ({ code, error }, again) => {
        const retry = () => {
          this.problem.set(null);
          again();
        };
        this.problem.set({ text: `This conversation is not being kept up to date. ${error}`, retry });
        // The socket may be signed in as somebody else by now, so its word alone does not end the session.
        const read = code === "session_not_found" ? await client.request("GET", pathOf(this)) : null;
        if (read && !read.ok && read.code === code && !this.closed) options.onGone();
      }),
    ];
    resume();
    this.outbox.checkLength();
    void this.loadModels();
  }

  close(): void {
    this.closed = true;
    this.ledger.close();
    this.modelList.close();
    for (const stop of this.stops) stop();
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

  loadModels = (): Promise<void> => this.modelList.load();

  private attendToModels = (): void => {
    this.modelList.watch();
    void this.launcher.selectPreferred(this.models.get());
  };

  /** The binding changes with every keystroke in the composer, and the models care only whether the dock is open. */
  private onOpenOrClose(listener: () => void): Unsubscribe {
    let { open } = this.localState.get();
    return this.localState.subscribe(() => {
      if (open === this.localState.get().open) return;
      open = !open;
      listener();
    });
  }

  private settle(): void {
    this.launcher.settle();
    this.outbox.settle();
    this.inbox.take();
  }
}
