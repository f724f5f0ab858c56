// Undo and suggestions last as long as the draft. So the journals of its other conversations, which have ended or are
// in another tab, are opened here beside the present one. When the draft ends, all of its journals are deleted.

import type { Client } from "../client/client";
import { formPath, sessionPath } from "../client/routes";
import type { FormManifest, FormView, Identity } from "../generated/wire";
import type { FormHost } from "../hosts/host";
import { bridgeJournalPrefix, journalKey } from "../patches/journalKeys";
import type { Marks } from "../patches/marks";
import type { JournalRecord } from "../patches/storedJournal";
import { createStore, type Unsubscribe, unsubscribeAll } from "../store";
import type { EarlierJournal } from "./earlierJournal";
import type { LoadSessionCode } from "./sessionCode";

export interface EarlierChangesOptions {
  client: Client;
  host: FormHost;
  marks: Marks;
  formId: string;
  identity: Identity;
  loadCode: LoadSessionCode;
  presentSessionId(): string | null | undefined;
  mayWrite(): boolean;
}

/** Beyond this many, the oldest journals go, but none that waits for the person or for the server. */
const MAX_JOURNALS = 8;

export class EarlierChanges {
  /** Oldest first. */
  readonly journals = createStore<EarlierJournal[]>([]);
  private readonly prefix: string;
  private manifest: FormManifest | undefined;
  private code: Awaited<ReturnType<LoadSessionCode>> | undefined;
  private watching = false;

  constructor(private readonly options: EarlierChangesOptions) {
    this.prefix = journalKey(options.identity, "");
  }

  /** Follows the draft and the other tabs, until the function returned is called. */
  watch(): Unsubscribe {
    const { client, host } = this.options;
    this.watching = true;
    void this.refresh();
    return unsubscribeAll(
      host.draft.journalStorage.watch?.((key) => key.startsWith(this.prefix) && this.refresh()) ?? (() => {}),
      host.draft.subscribe(({ type }) => type === "reset" && this.show(this.prune())),
      // The form may not have been fetched while the server was away.
      client.onOpen(this.refresh),
      () => {
        this.watching = false;
        this.show([]);
      },
    );
  }

  refresh = async (): Promise<void> => {
    const { client, host, formId } = this.options;
    await host.draft.flush();
    if (!this.watching) return;
    this.manifest ??= host.draft.derivedForm?.get().manifest;
    if (!this.manifest && this.prune().length > 0) {
      const form = await client.request<FormView>("GET", formPath(formId));
      if (form.ok) this.manifest = form.value.manifest;
    }
    if (!this.code && this.prune().length > 0) this.code = await this.options.loadCode().catch(() => undefined);
    if (this.watching) this.show(this.prune());
  };

  /** No tab follows the draft's earlier conversations, so the server is asked whether they were erased too. */
  async dropErased(): Promise<void> {
    const { client, host } = this.options;
    const storage = host.draft.journalStorage;
    for (const key of storage.keys(this.prefix)) {
      const sessionId = key.slice(this.prefix.length);
      const session = await client.request("GET", sessionPath(sessionId));
      if (session.ok || !session.erased) continue;
      this.show(this.journals.get().flatMap((journal) => (journal.sessionId === sessionId ? [] : journal.sessionId)));
      storage.set(key, undefined);
    }
  }

  /** Deletes the journals that are of no more use. Returns the sessions whose journals are to be shown. */
  private prune(): string[] {
    const { host, formId, presentSessionId, mayWrite } = this.options;
    const storage = host.draft.journalStorage;
    const { epoch } = host.draft.read();
    const others: [sessionId: string, JournalRecord][] = [];
    for (const key of [...storage.keys(this.prefix), ...storage.keys(bridgeJournalPrefix(host.draft.identity))]) {
      const record = storage.get<JournalRecord>(key);
      if (record?.epoch === undefined) continue;
      const sessionId = key.startsWith(this.prefix) && key.slice(this.prefix.length);
      // In Preview the draft's epoch may be out of date.
      if (record.epoch !== epoch && mayWrite()) storage.set(key, undefined);
      if (record.epoch === epoch && sessionId && sessionId !== presentSessionId() && record.formId === formId)
        others.push([sessionId, record]);
    }
    const newestFirst = others.sort(([, a], [, b]) => (b.savedAt ?? 0) - (a.savedAt ?? 0));
    const withChanges = newestFirst.filter(([, { entries }]) => entries.length > 0);
    // A journal with no entry may be another tab's, which needs its bases. It never displaces one with an Undo.
    const withoutChanges = newestFirst.filter((one) => !withChanges.includes(one));
    const surplus = [...withChanges.slice(MAX_JOURNALS), ...withoutChanges.slice(MAX_JOURNALS)].filter(
      ([, { entries }]) => this.code && !entries.some(this.code.isWaiting),
    );
    for (const [sessionId] of surplus) storage.set(this.prefix + sessionId, undefined);
    const firstReceivedAt = ({ entries }: JournalRecord) => entries[0]?.receivedAt ?? 0;
    return withChanges
      .filter((one) => !surplus.includes(one))
      .sort(([, a], [, b]) => firstReceivedAt(a) - firstReceivedAt(b))
      .map(([sessionId]) => sessionId);
  }

  private show(sessionIds: string[]): void {
    const open = this.journals.get();
    for (const { sessionId, close } of open) if (!sessionIds.includes(sessionId)) close();
    const shown = sessionIds.flatMap((id) => open.find(({ sessionId }) => sessionId === id) ?? this.open(id) ?? []);
    if (shown.length > 0 || open.length > 0) this.journals.set(shown);
  }

  private open(sessionId: string): EarlierJournal | undefined {
    const { manifest, code } = this;
    return manifest && code?.openEarlierJournal({ ...this.options, manifest, sessionId, key: this.prefix + sessionId });
  }
}
