// A turn is frozen when Send is pressed: one snapshot, staged under its message id before the message goes.
// Turns go in order, a retry is the same turn, and words that cannot be delivered return to the composer.

import { isPassing, type Result, refusal } from "../client/http";
import { disclose } from "../form/disclose";
import { KIB, MESSAGE_BYTES } from "../generated/wire";
import { newId } from "../ids";
import { createQueue } from "../store";
import { type Turn, withTurnsReturned } from "./binding";
import { type Link, liveConsent, post, rememberBase } from "./link";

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

  constructor(private readonly link: Link) {}

  /** Sends what is in the composer. */
  send(): void {
    const text = this.link.binding.get().unsent.trim().toWellFormed();
    if (isTooLong(text)) this.link.problem.set(TOO_LONG);
    else if (text) this.freeze(text, null);
  }

  /** Says at once that a paste is too long, and stops saying so once it has been shortened. */
  checkLength(): void {
    const { binding, problem } = this.link;
    const tooLong = isTooLong(binding.get().unsent.trim());
    if (tooLong && !problem.get()) problem.set(TOO_LONG);
    if (!tooLong && problem.get() === TOO_LONG) problem.set(null);
  }

  answer(questionId: string, choice: string): void {
    const answered = this.link.binding.get().outbox.some(({ message }) => message.in_reply_to === questionId);
    if (!answered) this.freeze(choice, questionId);
  }

  /** Lets go of turns that the session now holds, and of those whose agent has gone. */
  settle(): void {
    const { link } = this;
    const { outbox } = link.binding.get();
    if (outbox.length === 0) return;
    const arrived = new Set(link.session.get().messages.map(({ messageId }) => messageId));
    const waiting = outbox.filter(({ message }) => !arrived.has(message.messageId));
    const orphans = waiting.filter(({ generation }) => generation !== liveConsent(link)?.generation);
    if (waiting.length === outbox.length && orphans.length === 0) return;
    link.update((binding) => withTurnsReturned({ ...binding, outbox: waiting }, orphans));
    if (link.problem.get()?.retry === this.drain) link.problem.set(null);
  }

  drain = (): Promise<void> =>
    this.inTurn(async () => {
      const { link } = this;
      if (link.problem.get()?.retry === this.drain) link.problem.set(null);
      for (const turn of link.binding.get().outbox) {
        if (this.delivered.has(turn.message.messageId)) continue;
        const result = await this.deliver(turn);
        if (result.ok) this.delivered.add(turn.message.messageId);
        else if (result === PAUSED || !link.binding.get().outbox.includes(turn)) return;
        else if (isPassing(result)) {
          return link.problem.set({ text: `Your message may not have arrived. ${result.error}`, retry: this.drain });
        } else {
          link.update((binding) => withTurnsReturned(binding, [turn]));
          link.problem.set({ text: `Your message was not sent. ${result.error}` });
        }
      }
    });

  private freeze(text: string, inReplyTo: string | null): void {
    const { link } = this;
    const consent = liveConsent(link);
    if (!consent || !link.mayAct()) return;
    const messageId = newId();
    const disclosure = disclose(link.manifest, link.host.draft.read(), consent.shared);
    rememberBase(link, consent.generation, messageId, disclosure);
    const turn: Turn = {
      generation: consent.generation,
      snapshot: { ...disclosure.snapshot, messageId },
      message: { messageId, text, ...(inReplyTo ? { in_reply_to: inReplyTo } : {}) },
    };
    link.update((binding) => ({
      ...binding,
      outbox: [...binding.outbox, turn],
      unsent: inReplyTo ? binding.unsent : "",
    }));
    link.problem.set(null);
    void this.drain();
  }

  private async deliver(turn: Turn): Promise<Result<unknown>> {
    const { link } = this;
    const allowed = () => link.mayAct() && link.binding.get().outbox.includes(turn);
    const staged = allowed() ? await post(link, "snapshots", turn.snapshot) : PAUSED;
    if (!staged.ok) return staged;
    return allowed() ? post(link, "messages", turn.message) : PAUSED;
  }
}
