// Since when the agent has been awaited. It is noted by this machine's clock, which may differ from the server's, and
// is stored, so that a reload does not begin the count again.

import type { ConversationState } from "./conversationState";

export function noteWaiting(conversation: ConversationState): void {
  const { awaitingAgent, generation, messages } = conversation.session.get();
  const lastReply = messages.findLast(({ role }) => role === "assistant");
  // A reply to one message begins the wait for the next.
  const after = awaitingAgent ? `${generation}:${lastReply?.messageId}` : undefined;
  if (after === conversation.localState.get().waiting?.after) return;
  conversation.update((state) => ({ ...state, waiting: after ? { after, sinceMs: Date.now() } : undefined }));
}
