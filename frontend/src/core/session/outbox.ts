// A turn is frozen when Send is pressed: one snapshot, staged under its message id before the message goes.
// Turns go in order, a retry is the same turn, and words that cannot be delivered return to the composer.

import { isPassing, type Result, refusal } from "../client/http";
import { disclose } from "../form/disclose";
import { KIB, MESSAGE_BYTES } from "../generated/wire";
import { newId } from "../ids";
import { createQueue } from "../store";
import { type ConversationState, liveConsent, post, rememberBase } from "./conversationState";
import { type Turn, withTurnsReturned } from "./localState";

const PAUSED = refusal("read_only", "Sending is paused.");
const TOO_LONG = {
  text: `That is over the limit of ${MESSAGE_BYTES / KIB} KiB. Nothing was cut or sent: shorten it, or send it in parts.`,
};

function isTooLong(text: string): boolean {
  return new TextEncoder().encode(text).length > MESSAGE_BYTES;
}

export class Outbox {
  private readonly inTurn = createQueue();
  /** Accepted, and on show from here until the socket brings them. */
  private readonly delivered = new Set<string>();

  constructor(private readonly conversation: ConversationState) {}

  /** Sends what is in the composer. */
  send(): void {
    const text = this.conversation.localState.get().unsent.trim().toWellFormed();
    if (isTooLong(text)) this.conversation.problem.set(TOO_LONG);
    else if (text) this.freeze(text, null);
  }

  /** Says at once that a paste is too long, and stops saying so once it has been shortened. */
  checkLength(): void {
    const { localState, problem } = this.conversation;
    const tooLong = isTooLong(localState.get().unsent.trim());
    if (tooLong && !problem.get()) problem.set(TOO_LONG);
    if (!tooLong && problem.get() === TOO_LONG) problem.set(null);
  }

  answer(questionId: string, choice: string): void {
    const answered = this.conversation.localState
      .get()
      .outbox.some(({ message }) => message.in_reply_to === questionId);
    if (!answered) this.freeze(choice, questionId);
  }

  /** Lets go of turns that the session now holds, and of those whose agent has gone. */
  settle(): void {
    const { conversation } = this;
    const { outbox } = conversation.localState.get();
    if (outbox.length === 0) return;
    const arrived = new Set(conversation.session.get().messages.map(({ messageId }) => messageId));
    const waiting = outbox.filter(({ message }) => !arrived.has(message.messageId));
    const orphans = waiting.filter(({ generation }) => generation !== liveConsent(conversation)?.generation);
    if (waiting.length === outbox.length && orphans.length === 0) return;
    conversation.update((localState) => withTurnsReturned({ ...localState, outbox: waiting }, orphans));
    if (conversation.problem.get()?.retry === this.drain) conversation.problem.set(null);
  }

  drain = (): Promise<void> =>
    this.inTurn(async () => {
      const { conversation } = this;
      if (conversation.problem.get()?.retry === this.drain) conversation.problem.set(null);
      for (const turn of conversation.localState.get().outbox) {
        if (this.delivered.has(turn.message.messageId)) continue;
        const result = await this.deliver(turn);
        if (result.ok) this.delivered.add(turn.message.messageId);
        else if (result === PAUSED || !conversation.localState.get().outbox.includes(turn)) return;
        else if (isPassing(result)) {
          return conversation.problem.set({
            text: `Your message may not have arrived. ${result.error}`,
            retry: this.drain,
          });
        } else {
          conversation.update((localState) => withTurnsReturned(localState, [turn]));
          conversation.problem.set({ text: `Your message was not sent. ${result.error}` });
        }
      }
    });

  private freeze(text: string, inReplyTo: string | null): void {
    const { conversation } = this;
    const consent = liveConsent(conversation);
    if (!consent || !conversation.mayAct()) return;
    const messageId = newId();
    const disclosure = disclose(conversation.manifest, conversation.host.draft.read(), consent.shared);
    rememberBase(conversation, consent.generation, messageId, disclosure);
    const turn: Turn = {
      generation: consent.generation,
      snapshot: { ...disclosure.snapshot, messageId },
      message: { messageId, text, ...(inReplyTo ? { in_reply_to: inReplyTo } : {}) },
    };
    conversation.update((localState) => ({
      ...localState,
      outbox: [...localState.outbox, turn],
      unsent: inReplyTo ? localState.unsent : "",
    }));
    conversation.problem.set(null);
    void this.drain();
  }

  private async deliver(turn: Turn): Promise<Result<unknown>> {
    const { conversation } = this;
    const allowed = () => conversation.mayAct() && conversation.localState.get().outbox.includes(turn);
    const staged = allowed() ? await post(conversation, "snapshots", turn.snapshot) : PAUSED;
    if (!staged.ok) return staged;
    return allowed() ? post(conversation, "messages", turn.message) : PAUSED;
  }
}
