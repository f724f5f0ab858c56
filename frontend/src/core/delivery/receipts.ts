// Tells the server what became of each patch and each bridge set. The journal says which receipts are still due, so
// they outlast a reload, and sending one again never applies anything again.

import { attachmentPath, sessionPath } from "../client/routes";
import { type Entry, receiptOf } from "../patches/journal";
import type { Ledger } from "../patches/ledger";
import { keepAndSend } from "./keptReceipts";
import type { DeliveryQueue } from "./queue";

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
    return keepAndSend(queue, { path, body }, () => ledger.reported(entry.id, requestId));
  });
  await Promise.all(attempts);
}

function destinationOf({ id, origin }: Entry, sessionId: string | undefined) {
  if (origin) return { path: attachmentPath(origin.attachment, "receipts"), patchId: origin.requestId };
  return sessionId ? { path: sessionPath(sessionId, "receipts"), patchId: id } : undefined;
}
