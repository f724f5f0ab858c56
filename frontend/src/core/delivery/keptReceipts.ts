// A journal goes when its draft does, so a receipt is also kept in the tab until the server has it. It names fields,
// and holds no value.

import { MINIMAL_ANSWER } from "../client/http";
import type { RecordReceipt } from "../generated/wire";
import { tabStorage } from "../webStorage";
import { phrase } from "../words/words";
import type { DeliveryQueue } from "./queue";

const RECEIPT_PREFIX = "codraft:receipt:";

interface DueReceipt {
  path: string;
  body: RecordReceipt;
}

/** Queues the receipts that an earlier page of this tab could not deliver. */
export function sendKeptReceipts(queue: DeliveryQueue): void {
  const queued = new Set(queue.pending.get().map(({ delivery }) => delivery.id));
  for (const key of tabStorage.keys(RECEIPT_PREFIX)) {
    const due = tabStorage.get<DueReceipt>(key);
    if (due && !queued.has(key)) void keepAndSend(queue, due);
  }
}

export function keepAndSend(queue: DeliveryQueue, due: DueReceipt, onDone?: () => void): Promise<void> {
  const key = `${RECEIPT_PREFIX}${due.path}:${due.body.patchId}`;
  tabStorage.set(key, due);
  return queue.add({
    ...due,
    id: key,
    headers: MINIMAL_ANSWER,
    // "Undone" must not overtake "applied".
    sequential: true,
    // The server no longer has the patch, or has as many receipts for it as it keeps.
    finalCodes: ["not_found", "session_not_found", "limit_reached"],
    failureText: phrase("What became of a change has not been recorded yet."),
    onDone() {
      tabStorage.set(key, undefined);
      onDone?.();
    },
  });
}
