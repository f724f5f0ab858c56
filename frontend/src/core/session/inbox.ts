// Hands a session's new patches to the ledger. A patch that the journal holds, or that the server has a receipt for,
// is never handed over again.

import type { PatchView } from "../generated/wire";
import { identityKey } from "../ids";
import { baseKey, type ConversationState, liveConsent, wasGivenFile } from "./conversationState";

/** `draftKey` is the `identityKey` of the conversation's draft. */
export function takePatches(conversation: ConversationState, draftKey: string): void {
  const { ledger, localState, session } = conversation;
  if (!conversation.mayAct()) return;
  for (const patch of session.get().patches) {
    if (patch.receipt || ledger.find(patch.patchId)) continue;
    const arrivedLive = liveConsent(conversation)?.generation === patch.generation;
    // This is asked at the moment of the write. The person's Stop takes the consent away, and a driver's exit does not.
    const obstacle = () => {
      const stillConsented = localState.get().consent?.generation === patch.generation;
      return arrivedLive && stillConsented ? undefined : "stopped";
    };
    void ledger.receive({
      id: patch.patchId,
      operations: isForThisDraft(patch, conversation, draftKey) ? patch.operations : null,
      baseKey: baseKey(patch.generation, patch.turnId, patch.baseRevision, patch.baseHash),
      afterFile: wasGivenFile(conversation, patch.generation, patch.version),
      obstacle,
    });
  }
}

function isForThisDraft(patch: PatchView, { session, manifest }: ConversationState, draftKey: string): boolean {
  return (
    patch.sessionId === session.get().sessionId &&
    identityKey(patch.identity) === draftKey &&
    patch.formId === manifest.id &&
    patch.formVersion === manifest.version
  );
}
