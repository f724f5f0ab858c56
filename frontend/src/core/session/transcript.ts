// The conversation in reading order. A receipt sits with its reply; until that arrives, with its turn; with neither,
// in the history of field changes.

import type { MessageView, PatchView } from "../generated/wire";
import type { Entry } from "../patches/journal";
import { ENGLISH, phrase } from "../words/words";

/** A patch, or a walkthrough's set. */
export type Placed = Pick<PatchView, "patchId" | "generation" | "turnId" | "version" | "receipt"> &
  Partial<Pick<PatchView, "operations">>;

export interface Line {
  message: MessageView;
  patches: Placed[];
}

export interface Transcript {
  lines: Line[];
  history: Placed[];
}

/** The bridge sets in a journal. A set has no version in the session, so it goes with its turn's first reply. */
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
    const line =
      replies.find(({ message }) => message.version > patch.version) ??
      replies.at(-1) ??
      lines.find(({ message }) => message.role === "user" && message.messageId === patch.turnId);
    if (line) line.patches.push(patch);
    else history.push(patch);
  }
  return { lines, history };
}

const PINNED_CHARACTERS = 200;

/**
 * What to show of the latest turn. Reading starts at `first`: the last line with a receipt, or else the last line.
 * A short question that waits below it is `pinned` in view, and a long one is read first.
 */
export function latestInView(lines: readonly Line[]): { first?: Line; pinned?: Line } {
  const last = lines.at(-1);
  if (!last) return {};
  const { generation, turnId, question, text } = last.message;
  const inTurn = ({ message }: Line) => message.generation === generation && message.turnId === turnId;
  const first = lines.findLast((line) => inTurn(line) && line.patches.length > 0) ?? last;
  if (first === last || question?.status !== "pending") return { first };
  const short = [text, ...question.choices].join("").length <= PINNED_CHARACTERS;
  return short ? { first, pinned: last } : { first: last };
}

export const SPEAKERS = { user: phrase("You:"), assistant: phrase("Assistant:") } as const;

/** What Copy gives: no times, models, receipts or controls, and of a file only its name. */
export function plainText(messages: readonly MessageView[], t = ENGLISH): string {
  const lines = messages.map(({ role, text, files = [] }) => {
    const names = files.map(({ name }) => t("[File: {name}]", { name }));
    return [t(SPEAKERS[role]), text, ...names].filter(Boolean).join(" ");
  });
  return lines.join("\n");
}
