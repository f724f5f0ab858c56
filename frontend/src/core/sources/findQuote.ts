// Where a quote stands in the person's messages. White space and letter case aside, as the broker checks it.

import type { MessageView } from "../generated/wire";

/** A stretch of one message. It holds none of the words, so it may be stored where they may not. */
export interface Span {
  messageId: string;
  start: number;
  end: number;
}

export type Searched = Pick<MessageView, "messageId" | "role" | "text">;

const SPACE = /[\s\u0085]/;
const ENDS_IN_WORD = /[\p{L}\p{N}]$/u;
const STARTS_IN_WORD = /^[\p{L}\p{N}]/u;

/** The text without white space or case, and for each of its code units, the place in `text` that it came from. */
function fold(text: string) {
  let folded = "";
  const starts: number[] = [];
  const ends: number[] = [];
  let at = 0;
  for (const character of text) {
    // Through upper case, "ß" meets "ss" and "ς" meets "σ".
    const plain = SPACE.test(character) ? "" : character.toLowerCase().toUpperCase().toLowerCase();
    folded += plain;
    for (let unit = 0; unit < plain.length; unit++) {
      starts.push(at);
      ends.push(at + character.length);
    }
    at += character.length;
  }
  return { folded, starts, ends };
}

function splitsWord(text: string, at: number): boolean {
  return ENDS_IN_WORD.test(text.slice(Math.max(0, at - 2), at)) && STARTS_IN_WORD.test(text.slice(at, at + 2));
}

/** The first occurrence. One inside a longer word, as "male" is in "female", counts only if there is no other. */
function findIn({ messageId, text }: Searched, wanted: string): Span | undefined {
  const { folded, starts, ends } = fold(text);
  let insideWord: Span | undefined;
  for (let at = folded.indexOf(wanted); at >= 0; at = folded.indexOf(wanted, at + 1)) {
    const span = { messageId, start: starts[at] ?? 0, end: ends[at + wanted.length - 1] ?? 0 };
    if (!splitsWord(text, span.start) && !splitsWord(text, span.end)) return span;
    insideWord ??= span;
  }
  return insideWord;
}

/** Searches the turn's own message, and then the earlier ones from the newest. With no turn, it searches them all. */
export function findQuote(quote: string, messages: readonly Searched[], turnId: string | null): Span | undefined {
  const wanted = fold(quote).folded;
  if (!wanted) return undefined;
  const own = messages.filter(({ role }) => role === "user");
  const turn = own.findIndex(({ messageId }) => messageId === turnId);
  const candidates = turnId === null ? own : own.slice(0, turn + 1);
  for (const message of candidates.toReversed()) {
    const span = findIn(message, wanted);
    if (span) return span;
  }
  return undefined;
}
