// A line that the person has struck out of a file stays out, by whichever way that file is sent again.

import type { ConversationState } from "../session/conversationState";

/** Every line that any of the lists has, in order. */
export function unionOf(...lists: (readonly number[])[]): number[] {
  return [...new Set(lists.flat())].sort((one, other) => one - other);
}

/** The struck lines of a file as the person last left it: in the composer, or else in the latest message with it. */
export function lastStruckLines({ session, localState }: ConversationState, fileId: string): readonly number[] {
  const { outbox, files: inComposer = [] } = localState.get();
  const sent = [...session.get().messages, ...outbox].flatMap(({ files = [] }) => [...files]);
  return [...sent, ...inComposer].findLast((file) => file.fileId === fileId)?.struckLines ?? [];
}
