// Where a quote stands in the person's messages. White space and letter case aside, as the broker checks it.

import type { MessageView } from "../generated/wire";

/** A stretch of one message. It holds none of the words, so it may be stored where they may not. */
export interface Span {
  messageId: string;
  start: number;
  end: number;
  /** The stretch is in this file of the message, and not in its text. */
  fileId?: string;
  page?: number;
}

export interface Searched extends Pick<MessageView, "messageId" | "role" | "text"> {
  files?: readonly { fileId?: string; name: string; struckLines: number[] }[];
}

type Stretch = [start: number, end: number];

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
export function findInText(quote: string, text: string): Stretch | undefined {
  const wanted = fold(quote).folded;
  if (!wanted) return undefined;
  const { folded, starts, ends } = fold(text);
  let insideWord: Stretch | undefined;
  for (let at = folded.indexOf(wanted); at >= 0; at = folded.indexOf(wanted, at + 1)) {
    const [start, end] = [starts[at] ?? 0, ends[at + wanted.length - 1] ?? 0];
    if (!splitsWord(text, start) && !splitsWord(text, end)) return [start, end];
    insideWord ??= [start, end];
  }
  return insideWord;
}

/** The turn's own message, and then the person's earlier ones from the newest. With no turn, all of theirs. */
export function messagesUpTo(messages: readonly Searched[], turnId: string | null): Searched[] {
  const own = messages.filter(({ role }) => role === "user");
  const turn = own.findIndex(({ messageId }) => messageId === turnId);
  return (turnId === null ? own : own.slice(0, turn + 1)).toReversed();
}

export function findQuote(quote: string, messages: readonly Searched[], turnId: string | null): Span | undefined {
  for (const { messageId, text } of messagesUpTo(messages, turnId)) {
    const found = findInText(quote, text);
    if (found) return { messageId, start: found[0], end: found[1] };
  }
  return undefined;
}
