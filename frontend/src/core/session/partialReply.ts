// The reply that an agent is still writing. It is held only in memory, and is given up for good as soon as the stored
// message has come or the agent may no longer act, so half a reply never stays as if it were one.

import {
  DRIVER_SILENCE_SECONDS,
  type MessageView,
  type PartialReply,
  type SessionView,
  type WantPartials,
} from "../generated/wire";
import { type Unsubscribe, unsubscribeAll, type WritableStore } from "../store";
import { isDisconnected } from "./consent";
import { type ConversationState, liveConsent } from "./conversationState";

export interface ReplyInProgress {
  frame: PartialReply;
  /** By this machine's clock: since when the agent has worked on this field or, with none, on this reply. */
  sinceMs: number;
  /** Since when it has worked on this reply. */
  replySinceMs: number;
  /** Holds the reply's place in the transcript once it has text. It stays the same object from chunk to chunk. */
  placeholder: MessageView | undefined;
}

/** Whether the agent has spoken since this frame, or has finished its turn without a word. */
function isOvertaken(frame: PartialReply, { messages, version, awaitingAgent }: SessionView): boolean {
  const lastReply = messages.findLast(({ role }) => role === "assistant");
  if (lastReply && lastReply.version > frame.version) return true;
  return frame.awaited && !awaitingAgent && version > frame.version;
}

function mayShow(conversation: ConversationState, frame: PartialReply): boolean {
  return (
    conversation.mayAct() &&
    conversation.client.connection.get() !== "lost" &&
    liveConsent(conversation)?.generation === frame.generation &&
    !isDisconnected(conversation) &&
    !isOvertaken(frame, conversation.session.get())
  );
}

function placeholderFor({ replyId, generation, turnId, at }: PartialReply): MessageView {
  const rest = { text: "", question: null, in_reply_to: null, version: Number.POSITIVE_INFINITY };
  return { messageId: replyId, role: "assistant", generation, turnId, at, ...rest };
}

function withFrame(earlier: ReplyInProgress | null, frame: PartialReply, waitingSinceMs?: number): ReplyInProgress {
  const isSameReply = earlier?.frame.replyId === frame.replyId && earlier.frame.turnId === frame.turnId;
  const same = isSameReply ? earlier : undefined;
  const replySinceMs = same?.replySinceMs ?? waitingSinceMs ?? Date.now();
  const isSameField = JSON.stringify(same?.frame.field) === JSON.stringify(frame.field);
  const fieldSinceMs = same && isSameField ? same.sinceMs : Date.now();
  const placeholder = frame.text.trim() ? (same?.placeholder ?? placeholderFor(frame)) : undefined;
  return { frame, replySinceMs, sinceMs: frame.field ? fieldSinceMs : replySinceMs, placeholder };
}

/** Keeps `reply` up to date. Call it before `follow`, because the server streams only to later followings. */
export function followPartialReplies(
  conversation: ConversationState,
  reply: WritableStore<ReplyInProgress | null>,
): Unsubscribe {
  const { client, session, localState, disconnectedHere } = conversation;
  let silence: ReturnType<typeof setTimeout> | undefined;

  function giveUp(): void {
    clearTimeout(silence);
    reply.set(null);
  }

  function take(frame: PartialReply): void {
    if (frame.sessionId !== session.get().sessionId || !mayShow(conversation, frame)) return;
    reply.set(withFrame(reply.get(), frame, localState.get().waiting?.sinceMs));
    // Nothing tells the server that a paired agent has died.
    clearTimeout(silence);
    silence = setTimeout(giveUp, DRIVER_SILENCE_SECONDS * 1000);
  }

  function check(): void {
    const frame = reply.get()?.frame;
    if (frame && !mayShow(conversation, frame)) giveUp();
  }

  const watched = [session, localState, disconnectedHere, client.settings, client.connection];
  return unsubscribeAll(
    client.onOpen(() => client.send<WantPartials>({ type: "partials", on: true })),
    client.onFrame<PartialReply>("partial", take),
    ...watched.map((store) => store.subscribe(check)),
    giveUp,
  );
}
