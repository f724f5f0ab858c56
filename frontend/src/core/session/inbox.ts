// Carries a session's patches to the ledger, and the ledger's receipts back. A patch that the journal or the server
// already has a receipt for is never offered again; a receipt is sent until it is acknowledged.

import { isPassing, RESEND_MS } from "../client/http";
import type { PatchView, RecordReceipt } from "../generated/wire";
import { identityKey } from "../ids";
import { receiptOf } from "../patches/journal";
import { createQueue } from "../store";
import { baseKey, type ConversationState, liveConsent, post } from "./conversationState";

export class Inbox {
  private readonly inTurn = createQueue();
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly conversation: ConversationState,
    private readonly draftKey: string,
  ) {}

  take(): void {
    const { conversation } = this;
    if (!conversation.mayAct()) return;
    for (const patch of conversation.session.get().patches) {
      if (patch.receipt || conversation.ledger.find(patch.patchId)) continue;
      // A driver that exits just after its patch does not hold it back. The person's own Stop does, up to the write.
      const seenLive = liveConsent(conversation)?.generation === patch.generation;
      void conversation.ledger.receive({
        id: patch.patchId,
        operations: this.isBound(patch) ? patch.operations : null,
        baseKey: baseKey(patch.generation, patch.turnId, patch.baseRevision, patch.baseHash),
        obstacle: () =>
          seenLive && conversation.localState.get().consent?.generation === patch.generation ? undefined : "stopped",
      });
    }
  }

  report = (): Promise<void> =>
    this.inTurn(async () => {
      const { conversation } = this;
      clearTimeout(this.timer);
      for (const { id } of conversation.ledger.entries.get()) {
        const entry = conversation.ledger.find(id);
        if (!entry?.unreported || entry.origin || entry.writing || !conversation.mayAct()) continue;
        const body: RecordReceipt = { requestId: entry.unreported, patchId: id, ...receiptOf(entry) };
        const result = await post(conversation, "receipts", body);
        if (isPassing(result)) {
          this.timer = setTimeout(this.report, RESEND_MS);
          return;
        }
        if (result.ok) conversation.ledger.reported(id, body.requestId);
        else
          conversation.problem.set({
            text: `What became of a change was not recorded. ${result.error}`,
            retry: this.retry,
          });
      }
    });

  private retry = (): void => {
    this.conversation.problem.set(null);
    void this.report();
  };

  private isBound(patch: PatchView): boolean {
    const { session, manifest } = this.conversation;
    return (
      patch.sessionId === session.get().sessionId &&
      identityKey(patch.identity) === this.draftKey &&
      patch.formId === manifest.id &&
      patch.formVersion === manifest.version
    );
  }
}
