// A quote in its sentence. A line counts as a sentence, and the context on each side is bounded.

export interface Excerpt {
  before: string;
  quote: string;
  after: string;
}

const CONTEXT_CHARACTERS = 160;
// The full stop of a title or an initial ends no sentence, and nor does one that a small letter follows.
const FULL_STOP = /(?<!(?:^|\P{L})(?:Mr|Mrs|Ms|Dr|Prof|St|No|\p{Lu}))\./u.source;
const SENTENCE_END = new RegExp(String.raw`[\r\n。！？]|(?:${FULL_STOP}|[!?])["'”’)]*(?=\s(?!\s{0,8}\p{Ll}))`, "gu");

export function excerpt(text: string, start: number, end: number): Excerpt {
  const breaks = [...text.matchAll(SENTENCE_END)].map((match) => match.index + match[0].length);
  const from = breaks.findLast((at) => at <= start) ?? 0;
  const to = breaks.find((at) => at >= end) ?? text.length;
  return {
    before: lastWords(text.slice(from, start).trimStart()),
    quote: text.slice(start, end).replace(/\n\s+/g, "\n"),
    after: firstWords(text.slice(end, to).trimEnd()),
  };
}

export function lastWords(text: string): string {
  if (text.length <= CONTEXT_CHARACTERS) return text;
  const kept = text.slice(-CONTEXT_CHARACTERS).replace(/^\S{0,30}\s+/, "");
  return `…${kept.toWellFormed()}`;
}

export function firstWords(text: string): string {
  if (text.length <= CONTEXT_CHARACTERS) return text;
  const kept = text.slice(0, CONTEXT_CHARACTERS).replace(/\s+\S{0,30}$/, "");
  return `${kept.toWellFormed()}…`;
}
