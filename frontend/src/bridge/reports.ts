// What a page owes the server. A submit's outcome is kept through reloads, and sent until the server has it: that is
// how a retry learns the truth after a timeout or a crash.

import { type Client, type Fields, type Ledger, type RecordReceipt, receiptOf } from "../core";
import { isPassing, RESEND_MS } from "../core/client/http";
import { createQueue } from "../core/store";
import { tabStorage } from "../core/webStorage";
import type { SubmitOutcome } from "./registry";

export const INTERACT = "/api/dashboard/interact";
const OWED = "codraft:bridge:outcome:";

export class Reports {
  private readonly inTurn = createQueue();

  constructor(private readonly client: Client) {
    client.onOpen(() => {
      for (const key of tabStorage.keys(OWED)) void this.deliver(key);
    });
  }

  /** A read that nobody waits for any longer is of no use, so this is tried once. */
  state(requestId: string, answer: SubmitOutcome & { fields?: Fields }): void {
    void this.client.request("POST", `${INTERACT}/result/${requestId}`, answer);
  }

  outcome(requestId: string, outcome: SubmitOutcome): void {
    tabStorage.set(OWED + requestId, outcome);
    void this.deliver(OWED + requestId);
  }

  /** Resolves once every receipt that is due has been tried. */
  receipts(ledger: Ledger): Promise<void> {
    return this.inTurn(async () => {
      for (const { id } of ledger.entries.get()) {
        const entry = ledger.find(id);
        if (!entry?.origin || !entry.unreported || entry.writing) continue;
        const { attachment, requestId } = entry.origin;
        const body: RecordReceipt = { requestId: entry.unreported, patchId: requestId, ...receiptOf(entry) };
        const result = await this.client.request("POST", `${INTERACT}/attachments/${attachment}/receipts`, body);
        if (isPassing(result)) return void setTimeout(() => ledger.closed || this.receipts(ledger), RESEND_MS);
        ledger.reported(id, body.requestId);
      }
    });
  }

  private async deliver(key: string): Promise<void> {
    const outcome = tabStorage.get<SubmitOutcome>(key);
    if (!outcome) return;
    const result = await this.client.request("POST", `${INTERACT}/result/${key.slice(OWED.length)}`, outcome);
    if (result.ok || result.code === "not_found") tabStorage.set(key, undefined);
    else if (result.code === "invalid_request" || result.code === "too_large") {
      // The page's handler gave something that cannot be passed on. Whether it succeeded still can be.
      if (Object.keys(outcome).length > 1) this.outcome(key.slice(OWED.length), { ok: outcome.ok });
    } else if (this.client.connection.get() === "open") setTimeout(() => this.deliver(key), RESEND_MS);
  }
}
