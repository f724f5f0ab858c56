// Carries a session's patches to the ledger, and the ledger's receipts back. A patch that the journal or the server
// already has a receipt for is never offered again; a receipt is sent until it is acknowledged.

import { isPassing, RESEND_MS } from "../client/http";
import type { PatchView, RecordReceipt } from "../generated/wire";
import { identityKey } from "../ids";
import { receiptOf } from "../patches/journal";
import { createQueue } from "../store";
import { baseKey, type Link, liveConsent, post } from "./link";

export class Inbox {
  private readonly inTurn = createQueue();
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly link: Link,
    private readonly draftKey: string,
  ) {}

  take(): void {
    const { link } = this;
    if (!link.mayAct()) return;
    for (const patch of link.session.get().patches) {
      if (patch.receipt || link.ledger.find(patch.patchId)) continue;
      // A driver that exits just after its patch does not hold it back. The person's own Stop does, up to the write.
      const seenLive = liveConsent(link)?.generation === patch.generation;
      void link.ledger.receive({
        id: patch.patchId,
        operations: this.isBound(patch) ? patch.operations : null,
        baseKey: baseKey(patch.generation, patch.turnId, patch.baseRevision, patch.baseHash),
        obstacle: () =>
          seenLive && link.binding.get().consent?.generation === patch.generation ? undefined : "stopped",
      });
    }
  }

  report = (): Promise<void> =>
    this.inTurn(async () => {
      const { link } = this;
      clearTimeout(this.timer);
      for (const { id } of link.ledger.entries.get()) {
        const entry = link.ledger.find(id);
        if (!entry?.unreported || entry.origin || entry.writing || !link.mayAct()) continue;
        const body: RecordReceipt = { requestId: entry.unreported, patchId: id, ...receiptOf(entry) };
        const result = await post(link, "receipts", body);
        if (isPassing(result)) {
          this.timer = setTimeout(this.report, RESEND_MS);
          return;
        }
        if (result.ok) link.ledger.reported(id, body.requestId);
        else link.problem.set({ text: `What became of a change was not recorded. ${result.error}`, retry: this.retry });
      }
    });

  private retry = (): void => {
    this.link.problem.set(null);
    void this.report();
  };

  private isBound(patch: PatchView): boolean {
    const { session, manifest } = this.link;
    return (
      patch.sessionId === session.get().sessionId &&
      identityKey(patch.identity) === this.draftKey &&
      patch.formId === manifest.id &&
      patch.formVersion === manifest.version
    );
  }
}
