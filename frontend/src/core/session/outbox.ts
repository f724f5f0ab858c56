// A turn is frozen when Send is pressed: one snapshot, staged under its message id before the message goes.
// Turns go in order, a retry is the same turn, and words that cannot be delivered return to the composer.

import { isTransient, MINIMAL_ANSWER, type Result, refusal } from "../client/http";
import { sessionPath } from "../client/routes";
import { disclose } from "../form/disclose";
import { type Finding, findWithheld, withoutFindings } from "../form/findWithheld";
import { KIB, MESSAGE_BYTES, type MessageView, type Refusal } from "../generated/wire";
import { newId } from "../ids";
import { createQueue, createStore } from "../store";
import { phrase } from "../words/words";
import { isDisconnected, sharedNow, stillTicked } from "./consent";
import { type ConversationState, liveConsent, rememberBase } from "./conversationState";
import { type Turn, withTurnsReturned } from "./localState";
import { typedAnswer } from "./typedAnswer";

const PAUSED = refusal("read_only", phrase("Sending is paused."));
const UNTICKED_SINCE = refusal("forbidden", phrase("You have unticked a field since. Send it again."));
const DISCONNECTED = refusal("disconnected", phrase("The assistant was disconnected at the time."));
/** The dock has a notice for as long as each of these holds. These words stay true after it has gone. */
const WAS_PAUSED: Partial<Record<Refusal["code"], string>> = {
  disconnected: DISCONNECTED.error,
  assistance_off: phrase("AI help was turned off at the time."),
  read_only: phrase("Codraft was in read-only mode at the time."),
  restore_fence: phrase("AI help was paused at the time."),
};
const TOO_LONG = {
  text: `That is over the limit of ${MESSAGE_BYTES / KIB} KiB. Nothing was cut or sent: shorten it, or send it in parts.`,
};

function isTooLong(text: string): boolean {
  return new TextEncoder().encode(text).length > MESSAGE_BYTES;
}

interface TurnOptions {
  /** The question that the turn answers. */
  inReplyTo?: string;
  /** The withheld fields whose values the person has let into the text. */
  mayCarry?: string[];
  /** The composer is emptied as the turn is made. */
  fromComposer?: boolean;
}

export class Outbox {
  /** What the composer's text holds of withheld fields. While there is any, the person is being asked about it. */
  readonly findings = createStore<Finding[]>([]);
  private textOfFindings = "";
  private readonly inOrder = createQueue();
  /** The ids of messages that the server has accepted. They stay in the outbox until the socket brings them. */
  private readonly delivered = new Set<string>();

  constructor(private readonly conversation: ConversationState) {}

  /** Sends what is in the composer, unless it holds more of the withheld fields than the person has `allowed`. */
  send(allowed: readonly Finding[] = []): void {
    const text = this.conversation.localState.get().unsent.trim().toWellFormed();
    const answer = typedAnswer(this.lastMessage(), text);
    if (isTooLong(text)) this.conversation.problem.set(TOO_LONG);
    else if (answer) this.freeze(answer.choice, { inReplyTo: answer.questionId, fromComposer: true });
    else if (text && liveConsent(this.conversation)) this.sendOrAsk(text, allowed);
  }

  /** Sends an unanswered message again. If it holds a withheld value, it goes to the composer and the person is asked. */
  retry(text: string): void {
    const isOnItsWay = this.conversation.localState.get().outbox.some(({ message }) => message.text === text);
    if (isOnItsWay) return;
    if (this.withheldIn(text).length === 0) {
      this.freeze(text, {});
    } else {
      this.putInComposer(text);
      this.send();
    }
  }

  /** Puts a message before whatever the composer holds, unless it is there already. */
  putInComposer(text: string): void {
    this.conversation.update((state) => {
      if (`\n\n${state.unsent}\n\n`.includes(`\n\n${text}\n\n`)) return state;
      return { ...state, unsent: [text, state.unsent].filter(Boolean).join("\n\n") };
    });
  }

  /** Takes the findings out of the composer's text. The person reads the rest, and sends it. */
  removeFindings(): void {
    this.conversation.update((state) => ({ ...state, unsent: withoutFindings(state.unsent, this.findings.get()) }));
  }

  /** The findings go once the text has changed, or a field that they name is shared. */
  dropOutdatedFindings(): void {
    const findings = this.findings.get();
    if (findings.length === 0) return;
    const shared = sharedNow(this.conversation);
    const isTextChanged = this.conversation.localState.get().unsent !== this.textOfFindings;
    if (isTextChanged || findings.some(({ name }) => shared.includes(name))) this.findings.set([]);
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
    if (!answered) this.freeze(choice, { inReplyTo: questionId });
  }

  /** Drops the turns that the session now shows, and returns those whose agent has gone to the composer. */
  settle(): void {
    const { conversation } = this;
    const { outbox } = conversation.localState.get();
    if (outbox.length === 0) return;
    const arrived = new Set(conversation.session.get().messages.map(({ messageId }) => messageId));
    const waiting = outbox.filter(({ message }) => !arrived.has(message.messageId));
    const orphans = waiting.filter(({ generation }) => generation !== liveConsent(conversation)?.generation);
    if (waiting.length === outbox.length && orphans.length === 0) return;
    conversation.update((localState) => withTurnsReturned({ ...localState, outbox: waiting }, orphans));
    this.clearProblem();
  }

  /** Sends the turns that wait, oldest first. It stops at one whose outcome is unknown, which keeps their order. */
  drain = (): Promise<void> =>
    this.inOrder(async () => {
      const { conversation } = this;
      this.clearProblem();
      for (const turn of conversation.localState.get().outbox) {
        if (this.delivered.has(turn.message.messageId)) continue;
        const result = await this.deliver(turn);
        if (result.ok) {
          this.delivered.add(turn.message.messageId);
          continue;
        }
        if (result === PAUSED || !this.holds(turn)) return;
        if (isTransient(result)) {
          conversation.problem.set({
            text: `${phrase("Your message may not have arrived.")} ${result.error}`,
            code: result.code,
            retry: this.drain,
          });
          return;
        }
        conversation.update((state) => withTurnsReturned(state, [turn]));
        conversation.problem.set({
          text: `${phrase("Your message was not sent.")} ${WAS_PAUSED[result.code] ?? result.error}`,
          code: result.code,
        });
      }
    });

  /** The transcript's last message, unless one of the person's is on its way to follow it. */
  private lastMessage(): MessageView | undefined {
    const { localState, session } = this.conversation;
    return localState.get().outbox.length === 0 ? session.get().messages.at(-1) : undefined;
  }

  private withheldIn(text: string): Finding[] {
    const { manifest, host } = this.conversation;
    return findWithheld(text, manifest, host.draft.read().fields, sharedNow(this.conversation));
  }

  private sendOrAsk(text: string, allowed: readonly Finding[]): void {
    this.textOfFindings = this.conversation.localState.get().unsent;
    const findings = this.withheldIn(this.textOfFindings);
    const mayCarry = [...new Set(findings.map(({ name }) => name))];
    const isAllowed = mayCarry.every((name) => allowed.some((finding) => finding.name === name));
    if (isAllowed) this.freeze(text, { mayCarry, fromComposer: true });
    else this.findings.set(findings);
  }

  /** Makes a turn of this text and the shared fields as they stand now, and sends it. */
  private freeze(text: string, { inReplyTo, mayCarry = [], fromComposer }: TurnOptions): void {
    const { conversation } = this;
    const consent = liveConsent(conversation);
    if (!consent || !conversation.mayAct()) return;
    const messageId = newId();
    const shared = sharedNow(conversation);
    const disclosure = disclose(conversation.manifest, conversation.host.draft.read(), shared);
    rememberBase(conversation, consent.generation, messageId, disclosure);
    const turn: Turn = {
      generation: consent.generation,
      shared,
      snapshot: { ...disclosure.snapshot, messageId, page: conversation.host.draft.shownAt(shared) },
      message: { messageId, text, ...(inReplyTo ? { in_reply_to: inReplyTo } : {}) },
    };
    const unticked = consent.shared.filter((name) => !shared.includes(name));
    if (unticked.length > 0) turn.snapshot.unticked = unticked;
    if (mayCarry.length > 0) turn.message.mayCarry = mayCarry;
    conversation.update((localState) => ({
      ...localState,
      outbox: [...localState.outbox, turn],
      unsent: fromComposer ? "" : localState.unsent,
    }));
    conversation.problem.set(null);
    void this.drain();
  }

  private async deliver(turn: Turn): Promise<Result<unknown>> {
    if (this.conversation.host.draft.derivedForm) await this.conversation.sendDefinition();
    const staged = await this.post(turn, "snapshots", turn.snapshot);
    return staged.ok ? this.post(turn, "messages", turn.message) : staged;
  }

  /** Sends nothing while the conversation is paused, or once a Stop, a Disconnect or an untick has overtaken the turn. */
  private async post(turn: Turn, route: string, body: unknown): Promise<Result<unknown>> {
    const { client, session } = this.conversation;
    if (!this.conversation.mayAct() || !this.holds(turn)) return PAUSED;
    if (isDisconnected(this.conversation)) return DISCONNECTED;
    const shared = turn.shared ?? liveConsent(this.conversation)?.shared ?? [];
    if (!stillTicked(this.conversation, shared)) return UNTICKED_SINCE;
    return client.request("POST", sessionPath(session.get().sessionId, route), body, MINIMAL_ANSWER);
  }

  private holds(turn: Turn): boolean {
    return this.conversation.localState.get().outbox.includes(turn);
  }

  /** Takes away "Your message may not have arrived", and no other problem. */
  private clearProblem(): void {
    const { problem } = this.conversation;
    if (problem.get()?.retry === this.drain) problem.set(null);
  }
}
