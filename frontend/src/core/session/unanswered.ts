// Which of the person's messages never got an answer. It follows from the session alone, so it holds after a reload.

import type { MessageView, SessionView } from "../generated/wire";

/** `sent_again`: the person has sent the same words since. */
export type Unanswered = "unanswered" | "sent_again";

type Output = Pick<MessageView, "generation" | "turnId" | "version">;

/** An agent may read on, and answer a message together with the person's `later` ones, under the last one's turn. */
function wasAnswered(message: MessageView, later: MessageView[], outputs: Output[]): boolean {
  const turns = new Set([message, ...later].map(({ messageId }) => messageId));
  return outputs.some(({ generation, turnId, version }) => {
    if (generation !== message.generation) return false;
    // An answer that the agent takes by a poll begins no turn, so whatever the agent does next is its response.
    return message.in_reply_to ? version > message.version : turnId !== null && turns.has(turnId);
  });
}

/** By message id. While its agent runs, a message may yet be answered. `sending` are the texts in the outbox. */
export function unansweredIn(session: SessionView, sending: readonly string[]): Map<string, Unanswered> {
  const messages = session.messages.filter(({ role }) => role === "user");
  const outputs = [...session.messages.filter(({ role }) => role === "assistant"), ...session.patches];
  const found = new Map<string, Unanswered>();
  for (const [index, message] of messages.entries()) {
    const later = messages.slice(index + 1);
    if (message.generation === session.generation || wasAnswered(message, later, outputs)) continue;
    const isRepeated = later.some(({ text }) => text === message.text) || sending.includes(message.text);
    found.set(message.messageId, isRepeated ? "sent_again" : "unanswered");
  }
  return found;
}
