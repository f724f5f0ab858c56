// The page's answers to an agent's actions. A submit's outcome is stored in the tab until the server has it, which is
// how an agent's retry learns the truth after a timeout or a crash.

import type { Client, Fields, Ledger } from "../core";
import { resultPath } from "../core/client/routes";
import { sendKeptReceipts } from "../core/delivery/keptReceipts";
import { deliveriesOf } from "../core/delivery/queue";
import { sendReceipts } from "../core/delivery/receipts";
import { tabStorage } from "../core/webStorage";
import { phrase } from "../core/words/words";
import type { SubmitOutcome } from "./registry";

const OUTCOME_PREFIX = "codraft:bridge:outcome:";

export class Reports {
  /** Sends the receipts and outcomes that an earlier page of this tab left in storage. */
  constructor(private readonly client: Client) {
    sendKeptReceipts(deliveriesOf(client));
    for (const key of tabStorage.keys(OUTCOME_PREFIX)) {
      const outcome = tabStorage.get<SubmitOutcome>(key);
      if (outcome) this.answerSubmit(key.slice(OUTCOME_PREFIX.length), outcome);
    }
  }

  /**
   * This is sent once and never queued: it holds field values, which must not leave the page later,
   * when the person may have disconnected the agent. The agent can read again.
   */
  answerRead(requestId: string, answer: SubmitOutcome & { fields?: Fields }): void {
    void this.client.request("POST", resultPath(requestId), answer);
  }

  answerSubmit(requestId: string, outcome: SubmitOutcome): void {
    const key = OUTCOME_PREFIX + requestId;
    tabStorage.set(key, outcome);
    // The details come from the page's own handler, and may be malformed. Then `ok` is sent alone.
    const hasDetails = Object.keys(outcome).length > 1;
    void deliveriesOf(this.client).add({
      id: key,
      path: resultPath(requestId),
      body: outcome,
      finalCodes: hasDetails ? ["not_found", "invalid_request", "too_large"] : ["not_found"],
      failureText: phrase("An agent has not been told what became of its submit yet."),
      onDone: (result) => {
        if (result.ok || result.code === "not_found") tabStorage.set(key, undefined);
        else this.answerSubmit(requestId, { ok: outcome.ok });
      },
    });
  }

  /** Resolves once every receipt that is due has been tried. */
  sendReceipts(ledger: Ledger): Promise<void> {
    return sendReceipts(deliveriesOf(this.client), ledger);
  }
}
