// Keeps this tab's view of a session current. While a socket lasts, the view only moves forward. A new socket asks
// for the whole session, because the server may have been restored from a backup that lacks some of what the tab has.

import type { Client } from "../client/client";
import { forPerson } from "../client/http";
import type { Follow, FrameRefused, Refusal, SessionChanged, SessionView, Unfollow } from "../generated/wire";
import { type Unsubscribe, unsubscribeAll, type WritableStore } from "../store";

/** `known`, with each of `news` in place of the item that has its id, or else at the end. */
function upsert<T>(known: T[], news: T[], id: (item: T) => string): T[] {
  if (news.length === 0) return known;
  return [...new Map([...known, ...news].map((item) => [id(item), item])).values()];
}

/** The later of two whole views. An answer over HTTP may come after the socket has brought a newer one. */
export function newer(known: SessionView, news: SessionView): SessionView {
  return news.version < known.version ? known : news;
}

/** `news` is a delta that starts at or before `known`. */
export function merge(known: SessionView, news: SessionView): SessionView {
  if (news.version < known.version) return known;
  return {
    ...news,
    messages: upsert(known.messages, news.messages, (message) => message.messageId),
    patches: upsert(known.patches, news.patches, (patch) => patch.patchId),
  };
}

function lacksMessagesOf(known: SessionView, view: SessionView): boolean {
  const kept = new Set(view.messages.map(({ messageId }) => messageId));
  return known.messages.some(({ messageId }) => !kept.has(messageId));
}

export function isOver({ phase }: SessionView): boolean {
  return phase === "ended" || phase === "expired" || phase === "restart_required";
}

/** Follows a session over the socket. If the server will not send it, `onRefused` gets the reason and a retry. */
export function follow(
  client: Client,
  session: WritableStore<SessionView>,
  onRefused: (refusal: Refusal, retry: () => void) => void,
  onHistoryLost: () => void,
): Unsubscribe {
  const { sessionId } = session.get();
  /** What the tab had when it asked for the whole session. The answer is never older, unless history was lost. */
  let doubted: SessionView | undefined;
  const resume = () => client.send<Follow>({ type: "follow", sessionId, version: doubted ? 0 : session.get().version });

  function take({ since, session: news }: SessionChanged): void {
    const known = session.get();
    if (since > known.version) {
      resume();
    } else if (since > 0) {
      session.set(merge(known, news));
    } else {
      const view = known === doubted ? news : newer(known, news);
      doubted = undefined;
      session.set(view);
      if (lacksMessagesOf(known, view)) onHistoryLost();
    }
  }

  return unsubscribeAll(
    client.onFrame<SessionChanged>("session", (frame) => {
      if (frame.session.sessionId === sessionId) take(frame);
    }),
    client.onFrame<FrameRefused>("refused", (frame) => {
      if (frame.sessionId === sessionId) onRefused(forPerson(frame.refusal), resume);
    }),
    client.onOpen(() => {
      doubted = session.get();
      resume();
    }),
    () => client.send<Unfollow>({ type: "unfollow", sessionId }),
  );
}
