// A session as this tab knows it. It only moves forward, and after a lost socket resumes from the version last seen.

import type { Client } from "../client/client";
import type { Follow, FrameRefused, Refusal, SessionChanged, SessionView, Unfollow } from "../generated/wire";
import type { Unsubscribe, WritableStore } from "../store";

export const SESSIONS = "/api/assistance/sessions";

function upsert<T extends { version: number }>(known: T[], news: T[], id: (item: T) => string): T[] {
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

export function follow(
  client: Client,
  session: WritableStore<SessionView>,
  refused: (refusal: Refusal, again: () => void) => void,
): Unsubscribe {
  const { sessionId } = session.get();
  const resume = () => client.send<Follow>({ type: "follow", sessionId, version: session.get().version });
  const stops = [
    client.onFrame<SessionChanged>("session", (frame) => {
      if (frame.session.sessionId !== sessionId) return;
      if (frame.since > session.get().version) resume();
      else session.set(merge(session.get(), frame.session));
    }),
    client.onFrame<FrameRefused>("refused", (frame) => frame.sessionId === sessionId && refused(frame.refusal, resume)),
    client.onOpen(resume),
  ];
  return () => {
    for (const stop of stops) stop();
    client.send<Unfollow>({ type: "unfollow", sessionId });
  };
}
