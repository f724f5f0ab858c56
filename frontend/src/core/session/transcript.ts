// The conversation in reading order. A receipt sits with its reply; until that arrives, with its turn; with neither,
// in the history of field changes.

import type { MessageView, PatchView, SessionView } from "../generated/wire";

export interface Line {
  message: MessageView;
  patches: PatchView[];
}

export interface Transcript {
  lines: Line[];
  history: PatchView[];
}

export function arrange({ messages, patches }: Pick<SessionView, "messages" | "patches">): Transcript {
  const lines: Line[] = messages.map((message) => ({ message, patches: [] }));
  const history: PatchView[] = [];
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
