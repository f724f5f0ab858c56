// One agent at one form that is on the page: its sets, its reads, and the ledger that they go through.
//
// A walkthrough uses its conversation's ledger, so its changes sit in the dock with their turns. Any other agent gets
// a ledger of its own, which lasts as long as the draft.

import type { ActionView, AttachmentView, Fields, FormManifest, Store, Unsubscribe } from "../core";
import { createStore, disclose, Ledger, nameOf } from "../core";
import type { FormHost } from "../core/hosts/host";
import { followLedger } from "../core/patches/followLedger";
import { bridgeJournalPrefix } from "../core/patches/journalKeys";
import { moveFromTab } from "../core/patches/storedJournal";
import { liveConsent, wasGivenFile } from "../core/session/conversationState";
import { spanOf } from "../core/sources/citations";
import { unsubscribeAll } from "../core/store";
import type { Handlers } from "./registry";
import type { Reports } from "./reports";

/** The base key of a set whose agent has not read this draft. */
const UNREAD = "unread";

export interface AttachedFormOptions {
  view: Store<AttachmentView>;
  handlers: Handlers;
  manifest: FormManifest;
  host: FormHost;
  reports: Reports;
  isReadOnly(): boolean;
}

export class AttachedForm {
  readonly ledger = createStore<Ledger | null>(null);
  private readonly stop: Unsubscribe;
  private releaseLedger: Unsubscribe = () => {};

  /** A draft must have been loaded first: its journal is settled against it here. */
  constructor(readonly options: AttachedFormOptions) {
    const { view, handlers, host } = options;
    const conversation = handlers.assistant?.conversation;
    if (view.get().sessionId && conversation) {
      const borrow = () => this.setLedger(conversation.get()?.ledger ?? null);
      const tell = () => this.tellConversation();
      this.stop = unsubscribeAll(conversation.subscribe(borrow), conversation.subscribe(tell), view.subscribe(tell));
      borrow();
      tell();
    } else {
      this.stop = host.draft.subscribe((event) => event.type === "reset" && this.openLedger());
      this.openLedger();
    }
  }

  close(): void {
    this.stop();
    this.setLedger(null);
  }

  /** The person's Stop and Disconnect count from the moment that they are pressed. */
  isLive(): boolean {
    const { status, sessionId, generation } = this.options.view.get();
    const { assistant } = this.options.handlers;
    if (status !== "connected") return false;
    if (!sessionId || !assistant) return true;
    const conversation = assistant.conversation.get();
    return conversation?.session.get().sessionId === sessionId && liveConsent(conversation)?.generation === generation;
  }

  /** What the person has unticked in this draft's dock is kept from every agent. */
  unticked(): string[] {
    return this.options.handlers.assistant?.unticked.get() ?? [];
  }

  private shared(): string[] {
    const unticked = this.unticked();
    return this.options.view.get().shared.filter((name) => !unticked.includes(name));
  }

  isOperating(): boolean {
    return (this.options.handlers.assistant?.mode.get() ?? "operate") === "operate" && !this.options.isReadOnly();
  }

  /** After a reload, a walkthrough has no ledger until its conversation has been fetched. */
  takesActions(): boolean {
    return this.isOperating() && this.ledger.get() !== null;
  }

  /** Whether the person, or anything else but this agent, has changed a field since the agent last read the form. */
  async hasUnreadChanges(): Promise<boolean> {
    const { host, manifest } = this.options;
    const asLoaded = await host.draft.asLoaded(manifest);
    // A tab that has been asleep may only now learn that another has begun a new draft, which has a new ledger.
    await host.draft.flush();
    return !this.ledger.get()?.isAsKnown(asLoaded);
  }

  /** Runs an action of the agent's. What that changes, with whatever the page works out from it, is no news to it. */
  async asAgent<T>(action: () => Promise<T>): Promise<T> {
    const wasKnown = !(await this.hasUnreadChanges());
    const ledger = this.ledger.get();
    const result = await action();
    if (wasKnown) ledger?.noteKnown();
    return result;
  }

  /** False if the form stopped taking actions before the set reached it. */
  async set(attachment: AttachmentView, { key, requestId, turnId, operation, base }: ActionView): Promise<boolean> {
    const { host, manifest } = this.options;
    const ledger = this.ledger.get();
    if (!ledger || !operation) return !operation;
    const baseKey = base && ledger.knows(base) ? base : UNREAD;
    if (baseKey === UNREAD) {
      // An agent that has read nothing may write only where the person has typed nothing.
      const reading = await host.draft.untouched(manifest);
      ledger.assume(UNREAD, disclose(manifest, reading, this.shared()).base);
    }
    const handled = host.draft.offers(nameOf(operation.path));
    const source = operation.source ?? undefined;
    const conversation = this.walkthrough();
    const sourceSpan = source?.fileId
      ? await conversation?.fileTexts.spanOf(source, this.messages(), turnId)
      : source && spanOf(source, this.messages(), turnId);
    await ledger.receive({
      id: key,
      operations: handled ? [operation] : null,
      baseKey,
      origin: { attachment: attachment.id, requestId, generation: attachment.generation, turnId, sourceSpan },
      source,
      afterFile: conversation && wasGivenFile(conversation, attachment.generation),
      obstacle: () => (this.isLive() ? undefined : "stopped"),
    });
    return ledger.find(key) !== undefined || this.takesActions();
  }

  /** Receipts go first, so that they are in the result. Null if the agent has been sent away meanwhile. */
  async read(key: string): Promise<Fields | null> {
    const { host, manifest } = this.options;
    await this.sendReceipts();
    await host.draft.refresh();
    if (!this.isLive()) return null;
    const { snapshot, base } = disclose(manifest, host.draft.read(), this.shared());
    this.ledger.get()?.remember(key, base);
    return snapshot.fields;
  }

  /** Takes back all that the agent did, newest first. What the person typed is theirs, and stays. */
  async takeBack(): Promise<void> {
    const ledger = this.ledger.get();
    for (const { id } of ledger?.entries.get().toReversed() ?? []) {
      await ledger?.dismiss(id);
      await ledger?.undo(id);
    }
  }

  async sendReceipts(): Promise<void> {
    const ledger = this.ledger.get();
    if (ledger) await this.options.reports.sendReceipts(ledger);
  }

  /** A message must not overtake the person's Disconnect on its way to the server. */
  private tellConversation(): void {
    const { status, sessionId, generation } = this.options.view.get();
    const conversation = this.options.handlers.assistant?.conversation.get();
    const session = conversation?.session.get();
    if (session?.sessionId !== sessionId || session.generation !== generation) return;
    conversation?.disconnectedHere.set(status === "disconnected" ? generation : null);
  }

  /** The conversation of a walkthrough's agent. An outside agent has none. */
  private walkthrough() {
    const { view, handlers } = this.options;
    return (view.get().sessionId && handlers.assistant?.conversation.get()) || undefined;
  }

  /** A walkthrough's messages, with those still in the outbox: a set may overtake the news of its own turn. */
  private messages() {
    const conversation = this.walkthrough();
    if (!conversation) return [];
    const sending = conversation.localState
      .get()
      .outbox.map(({ message, files }) => ({ ...message, files, role: "user" as const }));
    return [...conversation.session.get().messages, ...sending];
  }

  private openLedger(): void {
    const { host, manifest, view, handlers } = this.options;
    const prefix = `${bridgeJournalPrefix(host.draft.identity)}${view.get().agent}:`;
    const key = prefix + host.draft.read().epoch;
    this.setLedger(null);
    const storage = host.draft.journalStorage;
    moveFromTab(storage, key);
    for (const old of storage.keys(prefix)) if (old !== key) storage.set(old, undefined);
    const ledger = new Ledger({ host, manifest, storage, key, mayWrite: () => this.isOperating() });
    const unmark = handlers.assistant && followLedger(handlers.assistant.marks, ledger, host.draft);
    this.setLedger(ledger, () => {
      ledger.close();
      unmark?.();
    });
  }

  private setLedger(ledger: Ledger | null, close?: () => void): void {
    this.releaseLedger();
    const stop = ledger?.entries.subscribe(() => this.sendReceipts());
    this.releaseLedger = () => {
      stop?.();
      close?.();
    };
    this.ledger.set(ledger);
    void this.sendReceipts();
  }
}
