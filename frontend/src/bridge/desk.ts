// One agent at one form that is on the page: its sets, its reads, and the ledger that they go through.
//
// A walkthrough uses its conversation's ledger, so its changes sit in the dock with their turns. Any other agent gets
// a ledger of its own, which lasts as long as the draft.

import type { ActionView, AttachmentView, Fields, FormManifest, Host, Store, Unsubscribe } from "../core";
import { createStore, disclose, getAt, identityKey, Ledger, nameOf, setAt } from "../core";
import { same } from "../core/form/canonical";
import { jsonText } from "../core/form/json";
import { slotsOf } from "../core/form/slots";
import { liveConsent } from "../core/session/conversationState";
import { spanOf } from "../core/sources/citations";
import { tabStorage } from "../core/webStorage";
import { HandlerHost } from "./handlerHost";
import type { Handlers } from "./registry";
import type { Reports } from "./reports";

const UNREAD = "unread";

export interface DeskOptions {
  view: Store<AttachmentView>;
  handlers: Handlers;
  manifest: FormManifest;
  host: Host;
  reports: Reports;
  isReadOnly(): boolean;
}

export class Desk {
  readonly ledger = createStore<Ledger | null>(null);
  private readonly stop: Unsubscribe;
  private release: Unsubscribe = () => {};

  /** A draft must have been loaded first: its journal is settled against it here. */
  constructor(readonly options: DeskOptions) {
    const { view, handlers, host } = options;
    const conversation = handlers.assistant?.conversation;
    if (view.get().sessionId && conversation) {
      const borrow = () => this.use(conversation.get()?.ledger ?? null);
      this.stop = conversation.subscribe(borrow);
      borrow();
    } else {
      this.stop = host.draft.subscribe((event) => event.type === "reset" && this.openLedger());
      this.openLedger();
    }
  }

  close(): void {
    this.stop();
    this.use(null);
  }

  /** The person's Stop and Disconnect count from the moment that they are pressed. */
  isLive(): boolean {
    const { status, sessionId, generation } = this.options.view.get();
    const { assistant } = this.options.handlers;
    if (status !== "connected" || !sessionId || !assistant) return status === "connected";
    const conversation = assistant.conversation.get();
    return conversation?.session.get().sessionId === sessionId && liveConsent(conversation)?.generation === generation;
  }

  isOperating(): boolean {
    return (this.options.handlers.assistant?.mode.get() ?? "operate") === "operate" && !this.options.isReadOnly();
  }

  async set(attachment: AttachmentView, { key, requestId, turnId, operation, base }: ActionView): Promise<void> {
    const { host, manifest } = this.options;
    // A tab that has been asleep may only now learn that another has begun a new draft, which has a new ledger.
    if (!(host instanceof HandlerHost)) await host.draft.flush();
    const ledger = this.ledger.get();
    if (!ledger || !operation) return;
    const baseKey = base && ledger.knows(base) ? base : UNREAD;
    if (baseKey === UNREAD) {
      const reading = { ...host.draft.read(), fields: await this.untouched() };
      ledger.remember(UNREAD, disclose(manifest, reading, attachment.shared).base);
    }
    const handled = !(host instanceof HandlerHost) || host.canSet(nameOf(operation.path));
    const source = operation.source ?? undefined;
    const sourceSpan = source && spanOf(source, this.messages(), turnId);
    await ledger.receive({
      id: key,
      operations: handled ? [operation] : null,
      baseKey,
      origin: { attachment: attachment.id, requestId, generation: attachment.generation, turnId, sourceSpan },
      source,
      obstacle: () => (this.isLive() ? undefined : "stopped"),
    });
  }

  /** Receipts go first, so that they are in the result. Null if the agent has been sent away meanwhile. */
  async read(key: string): Promise<Fields | null> {
    const { host, manifest, view } = this.options;
    await this.report();
    if (host instanceof HandlerHost) await host.refresh();
    if (!this.isLive()) return null;
    const { snapshot, base } = disclose(manifest, host.draft.read(), view.get().shared);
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

  async report(): Promise<void> {
    const ledger = this.ledger.get();
    if (ledger) await this.options.reports.receipts(ledger);
  }

  /** A walkthrough's messages, with those still in the outbox: a set may overtake the news of its own turn. */
  private messages() {
    const { view, handlers } = this.options;
    const conversation = handlers.assistant?.conversation.get();
    if (!conversation || !view.get().sessionId) return [];
    const sending = conversation.localState.get().outbox.map(({ message }) => ({ ...message, role: "user" as const }));
    return [...conversation.session.get().messages, ...sending];
  }

  /** An agent that has read nothing may write only where the person has typed nothing. */
  private async untouched(): Promise<Fields> {
    const { host, manifest } = this.options;
    if (host instanceof HandlerHost) return host.untouched();
    let { fields } = host.draft.read();
    for (const { field, path } of slotsOf(manifest).values()) {
      const held = getAt(fields, path);
      const empty = field.kind === "json" ? jsonText(field.empty) : field.empty;
      if (![empty, "", null, []].some((one) => same(held, one))) fields = setAt(fields, path, undefined);
    }
    return fields;
  }

  private openLedger(): void {
    const { host, manifest, view, handlers } = this.options;
    const prefix = `codraft:bridge:journal:${identityKey(host.draft.identity)}:${view.get().agent}:`;
    const key = prefix + host.draft.read().epoch;
    this.use(null);
    for (const old of tabStorage.keys(prefix)) if (old !== key) tabStorage.set(old, undefined);
    const ledger = new Ledger({ host, manifest, storage: tabStorage, key, mayWrite: () => this.isOperating() });
    const unmark = handlers.assistant?.marks.follow(ledger, host.draft);
    this.use(ledger, () => {
      ledger.close();
      unmark?.();
    });
  }

  private use(ledger: Ledger | null, close?: () => void): void {
    this.release();
    const stop = ledger?.entries.subscribe(() => this.report());
    this.release = () => {
      stop?.();
      close?.();
    };
    this.ledger.set(ledger);
    void this.report();
  }
}
