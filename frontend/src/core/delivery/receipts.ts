// Tells the server what became of each patch and each bridge set. The journal says which receipts are still due, so
// they outlast a reload, and sending one again never applies anything again. A journal goes when its draft does, so
// a receipt is also kept in the tab until the server has it. It names fields, and holds no value.

import { MINIMAL_ANSWER } from "../client/http";
import { attachmentPath, sessionPath } from "../client/routes";
import type { RecordReceipt } from "../generated/wire";
import { type Entry, receiptOf } from "../patches/journal";
import type { Ledger } from "../patches/ledger";
import { tabStorage } from "../webStorage";
import { phrase } from "../words/words";
import type { DeliveryQueue } from "./queue";

const RECEIPT_PREFIX = "codraft:receipt:";

interface DueReceipt {
  path: string;
  body: RecordReceipt;
}

/**
 * Queues each receipt that is due in a ledger, and resolves once all have been tried. A bridge set's receipt goes to
 * its attachment, and a patch's to `sessionId`.
 */
export async function sendReceipts(queue: DeliveryQueue, ledger: Ledger, sessionId?: string): Promise<void> {
  const attempts = ledger.entries.get().map((entry) => {
    const requestId = entry.unreported;
    const destination = destinationOf(entry, sessionId);
    if (!requestId || entry.writing || !destination) return undefined;
    const { path, patchId } = destination;
    const body = { requestId, patchId, ...receiptOf(entry) };
    return send(queue, { path, body }, () => ledger.reported(entry.id, requestId));
  });
  await Promise.all(attempts);
}

/** Queues the receipts that an earlier page of this tab could not deliver. */
export function sendKeptReceipts(queue: DeliveryQueue): void {
  const queued = new Set(queue.pending.get().map(({ delivery }) => delivery.id));
  for (const key of tabStorage.keys(RECEIPT_PREFIX)) {
    const due = tabStorage.get<DueReceipt>(key);
    if (due && !queued.has(key)) void send(queue, due);
  }
}

function send(queue: DeliveryQueue, due: DueReceipt, onDone?: () => void): Promise<void> {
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

function destinationOf({ id, origin }: Entry, sessionId: string | undefined) {
  if (origin) return { path: attachmentPath(origin.attachment, "receipts"), patchId: origin.requestId };
  return sessionId ? { path: sessionPath(sessionId, "receipts"), patchId: id } : undefined;
}
