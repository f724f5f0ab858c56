// One session, live in one tab, from the moment its journal is restored until it is closed.

import type { Client } from "../client/client";
import type { ExecutionView, FormManifest, Identity, ModelOption, SessionView } from "../generated/wire";
import type { Host, Mode } from "../host";
import { identityKey } from "../ids";
import { Ledger } from "../patches/ledger";
import type { Shelf } from "../shelf";
import { createStore, type Store, type Unsubscribe, type WritableStore } from "../store";
import type { Binding } from "./binding";
import type { Cleanup } from "./cleanup";
import { follow, isOver, merge } from "./follow";
import { Inbox } from "./inbox";
import { Launcher } from "./launcher";
import { type Link, type Problem, pathOf } from "./link";
import { Outbox } from "./outbox";

export interface ConversationOptions {
  client: Client;
  host: Host;
  shelf: Shelf;
  cleanup: Cleanup;
  identity: Identity;
  manifest: FormManifest;
  session: SessionView;
  binding: WritableStore<Binding>;
  mode: Store<Mode>;
  /** The server no longer has the session, as after its retirement. */
  onGone: () => void;
}

export function journalKey(identity: Identity, sessionId: string): string {
  return `codraft:journal:${identityKey(identity)}:${sessionId}`;
}

export class Conversation implements Link {
  readonly client: Client;
  readonly host: Host;
  readonly manifest: FormManifest;
  readonly session: WritableStore<SessionView>;
  readonly binding: Store<Binding>;
  readonly ledger: Ledger;
  readonly problem = createStore<Problem | null>(null);
  readonly models = createStore<ModelOption[]>([]);
  readonly launcher = new Launcher(this);
  readonly outbox = new Outbox(this);
  private readonly inbox: Inbox;
  private stops: Unsubscribe[] = [];
  private closed = false;

  constructor(private readonly options: ConversationOptions) {
    const { client, host, manifest, shelf, identity, session } = options;
    this.client = client;
    this.host = host;
    this.manifest = manifest;
    this.binding = options.binding;
    this.session = createStore(session);
    const key = journalKey(identity, session.sessionId);
    this.ledger = new Ledger({ host, manifest, shelf, key, mayWrite: () => this.mayEdit() });
    this.inbox = new Inbox(this, identityKey(identity));
  }

  start(): void {
    const { client, session, options } = this;
    const resume = () => {
      this.settle();
      void this.outbox.drain();
      void this.inbox.report();
    };
    this.stops = [
      session.subscribe(() => this.settle()),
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
    void this.loadModels();
  }

  close(): void {
    this.closed = true;
    this.ledger.close();
    for (const stop of this.stops) stop();
  }

  update(change: (binding: Binding) => Binding): void {
    if (!this.closed) this.options.binding.set(change(this.binding.get()));
  }

  /** Apply and Undo are the person's own edits, so they outlast an opt-out. */
  mayEdit(): boolean {
    return !this.closed && this.options.mode.get() === "operate" && !this.client.settings.get()?.readOnly;
  }

  mayAct(): boolean {
    const settings = this.client.settings.get();
    return this.mayEdit() && settings?.assistance === true && !settings.restoreFence;
  }

  /** A session that is over probes no provider. */
  loadModels = async (): Promise<void> => {
    if (isOver(this.session.get())) return;
    const result = await this.client.request<ExecutionView>("GET", pathOf(this, "execution"));
    if (result.ok) this.models.set(result.value.options);
    if (!result.ok)
      this.problem.set({ text: `The models could not be listed. ${result.error}`, retry: this.loadModels });
    else if (this.problem.get()?.retry === this.loadModels) this.problem.set(null);
  };

  private settle(): void {
    this.launcher.settle();
    this.outbox.settle();
    this.inbox.take();
  }
}
