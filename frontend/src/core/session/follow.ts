// Keeps this tab's view of a session current. The view only moves forward, and after a lost socket it resumes from
// the version last seen.

import type { Client } from "../client/client";
import type { Follow, FrameRefused, Refusal, SessionChanged, SessionView, Unfollow } from "../generated/wire";
import { type Unsubscribe, unsubscribeAll, type WritableStore } from "../store";

/** `known`, with each of `news` in place of the item that has its id, or else at the end. */
function upsert<T>(known: T[], news: T[], id: (item: T) => string): T[] {
  if (news.length === 0) return known;
  return [...new Map([...known, ...news].map((item) => [id(item), item])).values()];
}

/** `news` is a whole view, or a delta that starts at or before `known`. */
export function merge(known: SessionView, news: SessionView): SessionView {
  if (news.version < known.version) return known;
  return {
    ...news,
    messages: upsert(known.messages, news.messages, (message) => message.messageId),
    patches: upsert(known.patches, news.patches, (patch) => patch.patchId),
  };
}

export function isOver({ phase }: SessionView): boolean {
  return phase === "ended" || phase === "expired" || phase === "restart_required";
}

/** Follows a session over the socket. If the server will not send it, `onRefused` gets the reason and a retry. */
export function follow(
  client: Client,
  session: WritableStore<SessionView>,
  onRefused: (refusal: Refusal, retry: () => void) => void,
): Unsubscribe {
  const { sessionId } = session.get();
  const resume = () => client.send<Follow>({ type: "follow", sessionId, version: session.get().version });
  return unsubscribeAll(
    client.onFrame<SessionChanged>("session", (frame) => {
      if (frame.session.sessionId !== sessionId) return;
      const missedAFrame = frame.since > session.get().version;
      if (missedAFrame) resume();
      else session.set(merge(session.get(), frame.session));
    }),
    client.onFrame<FrameRefused>("refused", (frame) => {
      if (frame.sessionId === sessionId) onRefused(frame.refusal, resume);
    }),
    client.onOpen(resume),
    () => client.send<Unfollow>({ type: "unfollow", sessionId }),
  );
}
