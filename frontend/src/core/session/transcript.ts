// The conversation in reading order. A receipt sits with its reply; until that arrives, with its turn; with neither,
// in the history of field changes.

import type { MessageView, PatchView } from "../generated/wire";
import type { Entry } from "../patches/journal";

/** A patch, or a walkthrough's set. */
export type Placed = Pick<PatchView, "patchId" | "generation" | "turnId" | "version" | "receipt">;

export interface Line {
  message: MessageView;
  patches: Placed[];
}

export interface Transcript {
  lines: Line[];
  history: Placed[];
}

/** A set has no place among the session's versions, so it goes with its turn's first reply. */
export function setsIn(entries: readonly Entry[]): Placed[] {
  return entries.flatMap(({ id, origin }) => (origin ? { ...origin, patchId: id, version: 0, receipt: null } : []));
}

export function arrange({ messages, patches }: { messages: MessageView[]; patches: Placed[] }): Transcript {
  const lines: Line[] = messages.map((message) => ({ message, patches: [] }));
  const history: Placed[] = [];
  for (const patch of patches) {
    const replies = lines.filter(
      ({ message }) =>
        message.role === "assistant" && message.generation === patch.generation && message.turnId === patch.turnId,
    );
    const home =
      replies.find(({ message }) => message.version > patch.version) ??
      replies.at(-1) ??
      lines.find(({ message }) => message.role === "user" && message.messageId === patch.turnId);
    (home?.patches ?? history).push(patch);
  }
  return { lines, history };
}

export const SPEAKERS = { user: "You", assistant: "Assistant" } as const;

/** What Copy gives: no times, models, receipts or controls. */
export function plainText(messages: readonly MessageView[]): string {
  return messages.map(({ role, text }) => `${SPEAKERS[role]}: ${text}`).join("\n");
}
