// Which of the person's messages never got an answer. It follows from the session alone, so it holds after a reload.

import type { MessageView, SessionView } from "../generated/wire";

/** `sent_again`: the person has sent the same words and files since. */
export type Unanswered = "unanswered" | "sent_again";

type Output = Pick<MessageView, "generation" | "turnId" | "version">;

/** Equal for two messages with the same words and the same files. */
export function contentOf({ text, files = [] }: { text: string; files?: readonly { fileId?: string }[] }): string {
  return [text, ...files.map(({ fileId }) => fileId)].join("\0");
}

/** An agent may read on, and answer a message together with the person's `later` ones, under the last one's turn. */
function wasAnswered(message: MessageView, later: MessageView[], outputs: Output[]): boolean {
  const turns = new Set([message, ...later].map(({ messageId }) => messageId));
  return outputs.some(({ generation, turnId, version }) => {
    if (generation !== message.generation) return false;
    // An answer that the agent takes by a poll begins no turn, so whatever the agent does next is its response.
    return message.in_reply_to ? version > message.version : turnId !== null && turns.has(turnId);
  });
}

/** By message id. While its agent runs, a message may yet be answered. `sending` has `contentOf` each waiting turn. */
export function unansweredIn(session: SessionView, sending: readonly string[]): Map<string, Unanswered> {
  const messages = session.messages.filter(({ role }) => role === "user");
  const outputs = [...session.messages.filter(({ role }) => role === "assistant"), ...session.patches];
  const found = new Map<string, Unanswered>();
  for (const [index, message] of messages.entries()) {
    const later = messages.slice(index + 1);
    if (message.generation === session.generation || wasAnswered(message, later, outputs)) continue;
    const isRepeated = [...later.map(contentOf), ...sending].includes(contentOf(message));
    found.set(message.messageId, isRepeated ? "sent_again" : "unanswered");
  }
  return found;
}
