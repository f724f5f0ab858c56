import type { Client } from "../client/client";
import { deliveriesOf } from "../delivery/queue";
import { sendReceipts } from "../delivery/receipts";
import type { FormManifest } from "../generated/wire";
import type { FormHost } from "../hosts/host";
import { followLedger } from "../patches/followLedger";
import { Ledger } from "../patches/ledger";
import type { Marks } from "../patches/marks";
import { type Unsubscribe, unsubscribeAll } from "../store";

export interface EarlierJournal {
  sessionId: string;
  host: FormHost;
  manifest: FormManifest;
  ledger: Ledger;
  close: Unsubscribe;
}

interface Options extends Pick<EarlierJournal, "sessionId" | "host" | "manifest"> {
  client: Client;
  marks: Marks;
  key: string;
  mayWrite(): boolean;
}

/** The journal of another of the draft's conversations, with its marks shown and its receipts sent. */
export function openEarlierJournal({
  client,
  host,
  marks,
  manifest,
  sessionId,
  key,
  mayWrite,
}: Options): EarlierJournal {
  host.draft.keepSecretsInMemory(manifest);
  const ledger = new Ledger({ host, manifest, storage: host.draft.journalStorage, key, mayWrite });
  const report = () => void sendReceipts(deliveriesOf(client), ledger, sessionId);
  const closeLedger = () => ledger.close();
  const close = unsubscribeAll(followLedger(marks, ledger, host.draft), ledger.entries.subscribe(report), closeLedger);
  report();
  return { sessionId, host, manifest, ledger, close };
}
